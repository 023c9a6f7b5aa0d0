package formats

import (
	"cmp"
	"context"
	"io"

	"example.com/tuskless/input"
	"example.com/tuskless/internal/hadoop/seqfile"
	"example.com/tuskless/storage"
)

// An autoFormat reads SequenceFiles as such, and all other files as text.
type autoFormat struct{ text, sequence input.Format[[]byte, []byte] }

func (f autoFormat) Splits(ctx context.Context, env input.Env, paths []string) ([]input.Split, error) {
	files, err := input.List(ctx, env, paths)
	if err != nil {
		return nil, err
	}
	if env.Maps > 0 { // each file is cut by itself, and would get that many
		var total int64
		for _, file := range files {
			total += file.Size
		}
		share := max(total/int64(env.Maps), 1)
		env.Maps, env.MaxSplit = 0, min(cmp.Or(env.MaxSplit, share), share)
	}
	var all []input.Split
	for _, file := range files {
		format, err := f.choose(ctx, env, file)
		if err != nil {
			return nil, err
		}
		splits, err := format.Splits(ctx, env, []string{input.Literal(storage.URI(file.Path))})
		if err != nil {
			return nil, err
		}
		all = append(all, splits...)
	}
	return all, nil
}

func (f autoFormat) Open(ctx context.Context, env input.Env, split input.Split) (byteReader, error) {
	format, err := f.choose(ctx, env, split.File)
	if err != nil {
		return nil, err
	}
	return format.Open(ctx, env, split)
}

func (f autoFormat) choose(ctx context.Context, env input.Env, info storage.Info) (input.Format[[]byte, []byte], error) {
	var head [seqfile.MagicSize]byte
	if !info.Mode.IsRegular() || info.Size < int64(len(head)) {
		return f.text, nil
	}
	file, err := env.Storage.Open(ctx, info.Path)
	if err != nil {
		return nil, err
	}
	_, err = io.ReadFull(io.NewSectionReader(file, 0, info.Size), head[:])
	err = cmp.Or(err, file.Close())
	if seqfile.HasMagic(head[:]) {
		return f.sequence, err
	}
	return f.text, err
}
