package output

import (
	"context"
	"io"
)

// Null drops every record and writes no part files. It is a [Flat] format.
type Null[K, V any] struct{}

// Create implements [Format].
func (n Null[K, V]) Create(ctx context.Context, part Part) (Writer[K, V], error) {
	return NewFlatWriter(ctx, n, part)
}

// CreateStream implements [Flat].
func (Null[K, V]) CreateStream(context.Context, Part) (io.WriteCloser, error) { return noFile{}, nil }

// Appender implements [Flat].
func (Null[K, V]) Appender(Settings) func(dst []byte, key K, value V) []byte {
	return func(dst []byte, _ K, _ V) []byte { return dst }
}

type noFile struct{}

func (noFile) Write(p []byte) (int, error) { return len(p), nil }

func (noFile) Close() error { return nil }
