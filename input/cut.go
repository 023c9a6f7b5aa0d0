package input

import (
	"cmp"
	"context"
	"math"
	"slices"

	"example.com/tuskless/storage"
)

// splitFiles lists the input and cuts the files that can be cut.
func splitFiles(ctx context.Context, env Env, paths []string, splittable func(storage.Info) bool, look inspector) ([]Split, error) {
	files, err := List(ctx, env, paths)
	if err != nil {
		return nil, err
	}
	wholes, total, err := inspectAll(ctx, env, files, look)
	if err != nil {
		return nil, err
	}
	most := 0
	for whole := range wholes {
		if most++; whole.Note == "" && splittable != nil {
			most += int(whole.Length / env.splitSize(whole.File, total))
		}
	}
	splits := make([]Split, 0, min(most, 1<<20)) // growing by steps would take several times the memory
	for whole := range wholes {
		if (whole.Note == "" || whole.Divisible) && (splittable == nil || !splittable(whole.File)) {
			whole.Note, whole.Divisible = cmp.Or(whole.Note, "the format keeps this file whole"), false
		}
		size := env.splitSize(whole.File, total)
		if whole.Memory > 0 { // it is compressed
			size = env.compressedSplitSize(whole.File, total)
		}
		splits = appendPieces(splits, whole, size)
	}
	freeGarbage(len(splits))
	return splits, nil
}

// appendPieces cuts a file every size bytes, unless it has a note that says why not.
func appendPieces(splits []Split, whole wholeFile, size int64) []Split {
	rest := whole.Split
	for rest.Note == "" && worthCutting(rest.Length, size) {
		piece := rest
		if piece.Length = whole.cutNear(rest.Start, size) - rest.Start; piece.Length >= rest.Length {
			break
		}
		splits = append(splits, piece)
		rest.Start, rest.Length = rest.Start+piece.Length, rest.Length-piece.Length
	}
	return append(splits, rest)
}

// cutNear returns the allowed cut after start that comes nearest to a split of the given size.
func (w wholeFile) cutNear(start, size int64) int64 {
	wanted := start + size
	if w.cuts == nil {
		return wanted
	}
	i, _ := slices.BinarySearch(w.cuts, wanted)
	above := w.Length
	if i < len(w.cuts) {
		above = w.cuts[i]
	}
	if i > 0 && w.cuts[i-1] > start && wanted-w.cuts[i-1] < above-wanted {
		return w.cuts[i-1]
	}
	return above
}

// splitSize is Hadoop's formula, for one file among total bytes of input.
func (s Settings) splitSize(file storage.Info, total int64) int64 {
	size := cmp.Or(s.BlockSize, file.BlockSize, math.MaxInt64)
	if s.MaxSplit > 0 {
		size = min(size, s.MaxSplit)
	}
	if s.Maps > 0 {
		size = min(size, total/int64(s.Maps))
	}
	return max(size, s.MinSplit, 1)
}

// compressedSplitSize is splitSize for a compressed file, whose bytes are each
// several times the work. It goes below MinSplit to share out a small input, but
// no further, since each cut has a block decoded twice.
func (s Settings) compressedSplitSize(file storage.Info, total int64) int64 {
	const usualRatio, enoughSplits = 4, 8
	if s.Maps > 1 {
		s.MinSplit = min(s.MinSplit, max(s.MinSplit/usualRatio, total/int64(min(s.Maps, enoughSplits))))
	}
	return s.splitSize(file, total)
}

// worthCutting lets a file's last split be a tenth too large, as Hadoop does.
func worthCutting(remaining, size int64) bool { return float64(remaining)/float64(size) > 1.1 }
