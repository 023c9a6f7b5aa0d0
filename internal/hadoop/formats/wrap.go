package formats

import (
	"context"
	"fmt"

	"example.com/tuskless/input"
)

// wrap returns format with each of its readers passed through with.
func wrap[K, V, T any](format input.Format[K, V], with func(input.Reader[K, V]) input.Reader[T, T]) input.Format[T, T] {
	return wrappedInput[K, V, T]{format, with}
}

type wrappedInput[K, V, T any] struct {
	input.Format[K, V]
	with func(input.Reader[K, V]) input.Reader[T, T]
}

func (f wrappedInput[K, V, T]) Open(ctx context.Context, env input.Env, split input.Split) (input.Reader[T, T], error) {
	reader, err := f.Format.Open(ctx, env, split)
	if err != nil {
		return nil, err
	}
	return f.with(reader), nil
}

// convert returns reader with each of its records passed through with.
func convert[K, V, T any](reader input.Reader[K, V], with func(K, V) (T, T, error)) input.Reader[T, T] {
	return &convertedReader[K, V, T]{reader, with}
}

type convertedReader[K, V, T any] struct {
	input.Reader[K, V]
	with func(K, V) (T, T, error)
}

func (r *convertedReader[K, V, T]) Next() (key, value T, err error) {
	k, v, err := r.Reader.Next()
	if err != nil {
		return key, value, err
	}
	if key, value, err = r.with(k, v); err != nil {
		err = fmt.Errorf("%s: %w", r.Position(), err)
	}
	return key, value, err
}
