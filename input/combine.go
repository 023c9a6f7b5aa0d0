package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// Combine packs the splits of another format into fewer, so that many small
// files do not cost a task each. Combine of [Text] is Hadoop's CombineText.
//
// Pieces join a split, in input order, until it holds the split size of
// [Settings] or more. With no size set, that is a 64th of the input, from 1 MiB
// up to the block size. Unless MaxSplit or BlockSize is set, a piece counts as
// at least 4 KiB, since opening it takes time too.
//
// [Reader.Position] names each record's file. One file is open at a time.
type Combine[K, V any] struct {
	Format Format[K, V]
}

const (
	defaultCombinedSplits = 64
	defaultCombinedSize   = 1 << 20
	minPieceWeight        = 4 << 10
)

// Splits implements [Format].
func (c Combine[K, V]) Splits(ctx context.Context, env Env, paths []string) ([]Split, error) {
	if c.Format == nil {
		return nil, errors.New("input.Combine has no Format")
	}
	sized := env.MaxSplit > 0 || env.BlockSize > 0
	if !sized && env.MinSplit == 0 && env.Maps == 0 {
		env.Maps, env.MinSplit = defaultCombinedSplits, defaultCombinedSize
	}
	pieces, err := c.Format.Splits(ctx, env, paths)
	if err != nil {
		return nil, err
	}
	weight := func(piece Split) int64 {
		if sized {
			return piece.Length
		}
		return max(piece.Length, minPieceWeight)
	}
	var total int64
	for _, piece := range pieces {
		if len(piece.Rest) > 0 {
			return nil, fmt.Errorf("input.Combine cannot pack %s, which is combined already", piece)
		}
		total += weight(piece)
	}
	var splits []Split
	first, held := 0, int64(0)
	for i, piece := range pieces {
		if held += weight(piece); held >= env.splitSize(piece.File, total) || i == len(pieces)-1 {
			splits = append(splits, pack(pieces[first:i+1:i+1]))
			first, held = i+1, 0
		}
	}
	return splits, nil
}

func pack(pieces []Split) Split {
	split := pieces[0]
	for _, piece := range pieces[1:] {
		split.Rest, split.Memory = pieces[1:], max(split.Memory, piece.Memory)
	}
	return split
}

// Open implements [Format].
func (c Combine[K, V]) Open(ctx context.Context, env Env, split Split) (Reader[K, V], error) {
	rest := split.Rest
	split.Rest = nil
	first, err := c.Format.Open(ctx, env, split)
	if err != nil || len(rest) == 0 {
		return first, err
	}
	open := func(piece Split) (Reader[K, V], error) { return c.Format.Open(ctx, env, piece) }
	return &combinedReader[K, V]{current: first, rest: rest, open: open}, nil
}

type combinedReader[K, V any] struct {
	current Reader[K, V] // nil once there is an error
	rest    []Split
	open    func(Split) (Reader[K, V], error)
	err     error
	stopped Position // where the error came
}

func (r *combinedReader[K, V]) Next() (key K, value V, err error) {
	for r.err == nil {
		if key, value, err = r.current.Next(); err != io.EOF || len(r.rest) == 0 {
			return key, value, err
		}
		r.err = r.advance()
	}
	return key, value, r.err
}

// advance moves on to the next piece.
func (r *combinedReader[K, V]) advance() error {
	if err := r.Close(); err != nil {
		return err
	}
	piece := r.rest[0]
	r.rest, r.stopped = r.rest[1:], Position{Path: piece.File.Path, Offset: piece.Start}
	next, err := r.open(piece)
	if err == nil {
		r.current = next
	}
	return err
}

func (r *combinedReader[K, V]) Position() Position {
	if r.current == nil {
		return r.stopped
	}
	return r.current.Position()
}

func (r *combinedReader[K, V]) Close() error {
	current := r.current
	if current == nil {
		return nil
	}
	r.current, r.err, r.stopped = nil, fs.ErrClosed, current.Position()
	return current.Close()
}
