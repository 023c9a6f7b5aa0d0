package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"

	"example.com/tuskless/internal/seqfile"
	"example.com/tuskless/storage"
)

// Splits reads every header, so that a file of the wrong kind fails before any
// task runs, and each split knows what its codec needs.
func (f sequenceFormat[K, V]) Splits(ctx context.Context, env Env, paths []string) ([]Split, error) {
	files, err := listSequenceFiles(ctx, env, paths)
	if err != nil {
		return nil, err
	}
	wholes, faults := make([]Split, len(files)), make([]error, len(files))
	inParallel(len(files), func(i int) { wholes[i], faults[i] = f.inspect(ctx, env, files[i]) })
	if err := cmp.Or(ctx.Err(), errors.Join(faults...)); err != nil {
		return nil, err
	}
	if env.MaxSplit == 0 {
		env.MinSplit = max(env.MinSplit, seqfile.SyncInterval) // smaller splits would mostly be empty
	}
	var total int64
	for _, file := range files {
		total += file.Size
	}
	var splits []Split
	for _, whole := range wholes {
		splits = appendPieces(splits, whole, env.splitSize(whole.File, total))
	}
	return splits, nil
}

func (f sequenceFormat[K, V]) inspect(ctx context.Context, env Env, info storage.Info) (Split, error) {
	whole := Split{File: info, Length: info.Size}
	if !info.Mode.IsRegular() {
		return whole, fmt.Errorf("%s is not a regular file: save its contents in one", info.Path)
	}
	file, records, err := openSequence(ctx, env, Split{File: info})
	if err != nil {
		return whole, err
	}
	whole.HeadSum, whole.Memory = crc32.ChecksumIEEE(file.head), records.Memory()
	_, _, err = f.decoders(info.Path, records)
	return whole, cmp.Or(err, file.Close())
}
