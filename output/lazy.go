package output

import (
	"context"
	"io"
)

// Lazy returns format, changed so that a task with no records writes no file.
// A [Flat] format stays flat, and makes its file for the first byte.
func Lazy[K, V any](format Format[K, V]) Format[K, V] {
	if flat, ok := format.(Flat[K, V]); ok {
		return lazyFlat[K, V]{flat}
	}
	return lazyFormat[K, V]{format}
}

type lazyFormat[K, V any] struct{ format Format[K, V] }

func (l lazyFormat[K, V]) Check() error { return Check(l.format) }

func (l lazyFormat[K, V]) CheckCodec(name string) error { return CheckCodec(l.format, name) }

func (l lazyFormat[K, V]) Memory(s Settings) int64 { return Memory(l.format, s) }

func (l lazyFormat[K, V]) Create(ctx context.Context, part Part) (Writer[K, V], error) {
	return &lazyWriter[K, V]{lazily(func() (Writer[K, V], error) { return l.format.Create(ctx, part) })}, nil
}

type lazyWriter[K, V any] struct{ deferred[Writer[K, V]] }

func (w *lazyWriter[K, V]) Write(key K, value V) error {
	if err := w.open(); err != nil {
		return err
	}
	return w.file.Write(key, value)
}

type lazyFlat[K, V any] struct{ Flat[K, V] }

func (l lazyFlat[K, V]) Check() error { return Check(l.Flat) }

func (l lazyFlat[K, V]) CheckCodec(name string) error { return CheckCodec(l.Flat, name) }

func (l lazyFlat[K, V]) Memory(s Settings) int64 { return Memory(l.Flat, s) }

func (l lazyFlat[K, V]) Create(ctx context.Context, part Part) (Writer[K, V], error) {
	return NewFlatWriter(ctx, l, part)
}

func (l lazyFlat[K, V]) CreateStream(ctx context.Context, part Part) (io.WriteCloser, error) {
	return &lazyStream{lazily(func() (io.WriteCloser, error) { return l.Flat.CreateStream(ctx, part) })}, nil
}

type lazyStream struct{ deferred[io.WriteCloser] }

func (s *lazyStream) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	if err := s.open(); err != nil {
		return 0, err
	}
	return s.file.Write(p)
}

// A deferred file is made by the first call of open.
type deferred[F io.Closer] struct {
	create func() (F, error) // nil once it was called
	file   F
	err    error
}

func lazily[F io.Closer](create func() (F, error)) deferred[F] { return deferred[F]{create: create} }

func (d *deferred[F]) open() error {
	if d.create != nil {
		d.file, d.err = d.create()
		d.create = nil
	}
	return d.err
}

func (d *deferred[F]) Close() error {
	if d.create != nil || d.err != nil {
		return d.err
	}
	return d.file.Close()
}
