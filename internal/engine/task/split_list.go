package task

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"io"
	"iter"
	"reflect"
	"slices"
	"strings"
	"time"

	"example.com/tuskless/input"
	"example.com/tuskless/internal/shuffle"
	"example.com/tuskless/internal/shuffle/ordered"
)

// A SplitList holds a job's splits for as long as the job runs. They are packed,
// since 100,000 of them as they are would fill most of a small budget.
type SplitList []packedSplit

// A packedSplit is a split's differences from a model, which its neighbours share.
type packedSplit struct {
	model *Split
	// own is the varints that appendOwn lists, the file's ID and the end of its path.
	own  []byte
	rest *SplitList
}

// Append returns the list with the splits of one of the stage's formats at its end.
func (l SplitList) Append(source int, splits ...input.Split) SplitList {
	l = slices.Grow(l, len(splits))
	model := new(Split)
	for _, split := range splits {
		l = l.with(Split{Split: split, Source: source}, model)
	}
	return l
}

// With returns the list with one more split.
func (l SplitList) With(split Split) SplitList { return l.with(split, new(Split)) }

// with overwrites model, which spares a long list that much garbage for each split.
func (l SplitList) with(split Split, model *Split) SplitList {
	var room [128]byte
	*model = split
	packed := packedSplit{model: l.share(model)}
	if packed.own = slices.Clone(appendOwn(room[:0], split, packed.model.File.Path)); len(split.Rest) > 0 {
		packed.rest = new(SplitList(nil).Append(split.Source, split.Rest...))
	}
	return append(l, packed)
}

// share clears the fields of model that are packed. It returns an equal model
// that a recent split has, or else a copy.
func (l SplitList) share(model *Split) *Split {
	const recent = 8
	path := model.File.Path
	model.Start, model.Length, model.HeadSum, model.Rest, model.Piece = 0, 0, 0, nil, 0
	model.File.Size, model.File.ModTime, model.File.ID = 0, time.Time{}, ""
	for _, other := range slices.Backward(l[max(0, len(l)-recent):]) {
		if model.File.Path = other.model.File.Path; reflect.DeepEqual(model, other.model) {
			return other.model
		}
	}
	model.File.Path = path
	return new(*model)
}

func appendOwn(own []byte, split Split, modelPath string) []byte {
	file, shared := split.File, 0
	for shared < min(len(modelPath), len(file.Path)) && modelPath[shared] == file.Path[shared] {
		shared++
	}
	for _, number := range [...]int64{
		split.Start, split.Length, int64(split.HeadSum), file.Size, split.Piece,
		file.ModTime.Unix(), int64(file.ModTime.Nanosecond()), int64(shared), int64(len(file.ID)),
	} {
		own = binary.AppendVarint(own, number)
	}
	return append(append(own, file.ID...), file.Path[shared:]...)
}

// At returns split i.
func (l SplitList) At(i int) Split {
	split, own := *l[i].model, l[i].own
	next := func() int64 {
		number, size := binary.Varint(own)
		own = own[size:]
		return number
	}
	split.Start, split.Length, split.HeadSum, split.File.Size, split.Piece = next(), next(), uint32(next()), next(), next()
	split.File.ModTime = time.Unix(next(), next())
	shared, idSize := next(), next()
	split.File.ID, split.File.Path = string(own[:idSize]), split.File.Path[:shared]+string(own[idSize:])
	if rest := l[i].rest; rest != nil {
		split.Rest = make([]input.Split, len(*rest))
		for j, piece := range rest.All() {
			split.Rest[j] = piece.Split
		}
	}
	return split
}

// All yields the splits in order.
func (l SplitList) All() iter.Seq2[int, Split] {
	return func(yield func(int, Split) bool) {
		for i := 0; i < len(l) && yield(i, l.At(i)); i++ {
		}
	}
}

// Numbered returns the list with its pieces numbered. It has at least one split, if only of no file.
func (l SplitList) Numbered() (numbered SplitList) {
	if len(l) == 0 {
		return numbered.With(Split{})
	}
	var pieces int64
	for _, split := range l.All() {
		split.Piece, pieces = pieces, pieces+1+int64(len(split.Rest))
		numbered = numbered.With(split)
	}
	return numbered
}

// RecordBits is how many low bits of a record's number count the records of its piece.
// The others are the piece's number.
const RecordBits = 38

// Keys returns the range of the keys that start with the number of one of the split's records, as a uint64.
func (s Split) Keys() shuffle.Range {
	first := func(piece int64) []byte { return ordered.KeyAppender[uint64]()(nil, uint64(piece)<<RecordBits) }
	return shuffle.Range{From: first(s.Piece), To: first(s.Piece + 1 + int64(len(s.Rest)))}
}

// Files returns the paths of the splits' files.
func (l SplitList) Files() (paths []string) {
	for _, split := range l.All() {
		for _, piece := range append([]input.Split{split.Split}, split.Rest...) {
			if path := piece.File.Path; path != "" && (len(paths) == 0 || paths[len(paths)-1] != path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// Identify writes all that decides which records the split gives.
func (s Split) Identify(w io.Writer) {
	_, id, _ := strings.Cut(s.File.ID, ":") // another machine may have another name for the volume
	fmt.Fprintf(w, "%d %q %q %d %d %d+%d %d %x %d %d %d %d;", s.Source, s.File.Path, cmp.Or(id, s.File.ID),
		s.File.Size, s.File.ModTime.UnixNano(), s.Start, s.Length, s.HeadSum, s.Data, s.Folders, s.Limit, s.Piece, len(s.Rest))
	if s.File.Path != "" && s.File.ID == "" && s.File.ModTime.Unix() <= 0 { // nothing would show a change, so it is never the same
		fmt.Fprint(w, rand.Text())
	}
	for _, piece := range s.Rest {
		Split{Split: piece}.Identify(w)
	}
}
