package input

import (
	"context"

	"example.com/tuskless/internal/hadoop/seqfile"
	"example.com/tuskless/storage"
)

// Splits reads every header, so that a file of the wrong kind fails before any
// task runs, and each split knows what its codec needs.
func (f sequenceFormat[K, V]) Splits(ctx context.Context, env Env, paths []string) ([]Split, error) {
	files, err := listSequenceFiles(ctx, env, paths)
	if err != nil {
		return nil, err
	}
	wholes, total, err := inspectAll(ctx, env, files, f.inspect)
	if err != nil {
		return nil, err
	}
	if env.MaxSplit == 0 {
		env.MinSplit = max(env.MinSplit, seqfile.SyncInterval) // smaller splits would mostly be empty
	}
	splits := make([]Split, 0, len(files))
	for whole := range wholes {
		splits = appendPieces(splits, whole, env.splitSize(whole.File, total))
	}
	freeGarbage(len(splits))
	return splits, nil
}

func (f sequenceFormat[K, V]) inspect(ctx context.Context, env Env, file storage.Info, _ bool) (wholeFile, error) {
	return inspectHead(ctx, env, file, func(whole *Split, stored *plannedFile) error {
		records, err := seqfile.Open(plannedRanges{stored}, file.Size, env.Codecs)
		if err != nil {
			return nameFile(file.Path, err)
		}
		whole.Memory = records.Memory()
		_, _, err = f.decoders(file.Path, records)
		return err
	})
}
