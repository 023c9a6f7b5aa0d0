package output

import (
	"context"
	"io"
)

// Lines is a [Flat] format made of a function that appends one record's bytes
// to dst. The format adds the line feed. The function is called concurrently.
type Lines[K, V any] func(dst []byte, key K, value V) []byte

// Create implements [Format].
func (l Lines[K, V]) Create(ctx context.Context, part Part) (Writer[K, V], error) {
	return NewFlatWriter(ctx, l, part)
}

// CreateStream implements [Flat].
func (Lines[K, V]) CreateStream(ctx context.Context, part Part) (io.WriteCloser, error) {
	return part.Create(ctx)
}

// Appender implements [Flat].
func (l Lines[K, V]) Appender(Settings) func(dst []byte, key K, value V) []byte {
	return func(dst []byte, key K, value V) []byte { return append(l(dst, key, value), '\n') }
}
