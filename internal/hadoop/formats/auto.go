package formats

import (
	"cmp"
	"context"
	"io"

	"example.com/tuskless/input"
	"example.com/tuskless/internal/hadoop/seqfile"
	"example.com/tuskless/internal/mixed"
	"example.com/tuskless/storage"
)

// An autoFormat reads SequenceFiles as such, and all other files as text.
type autoFormat struct{ text, sequence input.Format[[]byte, []byte] }

func (f autoFormat) Splits(ctx context.Context, env input.Env, paths []string) ([]input.Split, error) {
	files, err := input.List(ctx, env, paths)
	if err != nil {
		return nil, err
	}
	stored := make([]bool, len(files))
	for i, file := range files {
		if stored[i], err = isSequenceFile(ctx, env, file); err != nil {
			return nil, err
		}
	}
	return mixed.Splits(env, files, stored, func(env input.Env, stored bool, paths []string) ([]input.Split, error) {
		return f.choose(stored).Splits(ctx, env, paths)
	})
}

func (f autoFormat) Open(ctx context.Context, env input.Env, split input.Split) (byteReader, error) {
	stored, err := isSequenceFile(ctx, env, split.File)
	if err != nil {
		return nil, err
	}
	return f.choose(stored).Open(ctx, env, split)
}

func (f autoFormat) choose(stored bool) input.Format[[]byte, []byte] {
	if stored {
		return f.sequence
	}
	return f.text
}

func isSequenceFile(ctx context.Context, env input.Env, info storage.Info) (bool, error) {
	var head [seqfile.MagicSize]byte
	if !info.Mode.IsRegular() || info.Size < int64(len(head)) {
		return false, nil
	}
	file, err := env.Storage.Open(ctx, info.Path)
	if err != nil {
		return false, err
	}
	_, err = io.ReadFull(io.NewSectionReader(file, 0, info.Size), head[:])
	return seqfile.HasMagic(head[:]), cmp.Or(err, file.Close())
}
