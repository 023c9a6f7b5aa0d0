package flow

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"example.com/tuskless/input"
	"example.com/tuskless/internal/engine"
	"example.com/tuskless/internal/engine/task"
	"example.com/tuskless/internal/shuffle/ordered"
	"example.com/tuskless/internal/typed"
)

// ReadText returns the lines of the files that paths name.
func ReadText(p *Pipeline, paths []string) *Dataset[string] {
	return read(p, paths, input.Text{}, func() func(int64, []byte) string {
		text := ordered.OwningDecoder[string]()
		return func(_ int64, line []byte) string { return text(line) }
	})
}

// Read returns the values that format reads from paths, without their keys.
func Read[K, V any](p *Pipeline, paths []string, format input.Format[K, V]) *Dataset[V] {
	newOwner := owner[V](p)
	return read(p, paths, format, func() func(K, V) V {
		own := newOwner()
		return func(_ K, value V) V { return own(value) }
	})
}

// ReadPairs returns the keys and values that format reads from paths.
func ReadPairs[K, V any](p *Pipeline, paths []string, format input.Format[K, V]) *Dataset[Pair[K, V]] {
	newOwner := owner[Pair[K, V]](p)
	return read(p, paths, format, func() func(K, V) Pair[K, V] {
		own := newOwner()
		return func(key K, value V) Pair[K, V] { return own(Pair[K, V]{key, value}) }
	})
}

// ReadBorrowed is like [Read], but spares a copy: the byte slices of a record are
// valid only until the steps up to the next shuffle have returned.
func ReadBorrowed[K, V any](p *Pipeline, paths []string, format input.Format[K, V]) *Dataset[V] {
	return read(p, paths, format, func() func(K, V) V { return func(_ K, value V) V { return value } })
}

// owner returns a function that makes copiers of what a reader lends.
func owner[T any](p *Pipeline) func() func(T) T {
	if !ordered.HoldsSlice[T]() {
		return func() func(T) T { return func(value T) T { return value } }
	}
	if err := ordered.Check[T](); err != nil {
		p.fail(here(), fmt.Errorf("the records cannot be copied, so use ReadBorrowed: %w", err))
	}
	return ordered.Cloner[T]
}

func read[K, V, T any](p *Pipeline, paths []string, format input.Format[K, V], newConverter func() func(K, V) T) *Dataset[T] {
	open := func(t *thread, emit func(T)) func(task.Input) error {
		convert := newConverter()
		return func(in task.Input) error {
			return typed.Read(t.Attempt, format, in.Split, func(records iter.Seq2[K, V]) error {
				for key, value := range records {
					if emit(convert(key, value)); t.stopped {
						break
					}
				}
				return nil
			})
		}
	}
	return &Dataset[T]{p: p, segments: []segment[T]{{origin{sources: []engine.Source{typed.Source(slices.Clone(paths), format)}}, open}}}
}

// Inspect returns what look finds out about the input, such as its formats or a schema.
// look runs only in the driver, and a cluster's workers get its result. That must be a
// type that can cross a shuffle. A cached task is redone whenever the result changes.
func Inspect[T any](p *Pipeline, look func(context.Context, input.Env) (T, error)) (result T, _ error) {
	if p.fail(here(), ordered.Check[T]()); p.err != nil {
		return result, p.err
	}
	var value *engine.Value
	value, p.err = p.driver.Inspect(here().String(), func(ctx context.Context, env input.Env) ([]byte, error) {
		found, err := look(ctx, env)
		return ordered.Appender[T]()(nil, found), err
	})
	if p.err == nil {
		p.err = value.Take(func(record []byte) { result = ordered.OwningDecoder[T]()(record) })
	}
	return result, p.err
}

// From returns a dataset of a few records that the program holds, such as an action's result.
func From[T any](p *Pipeline, records ...T) *Dataset[T] {
	records = slices.Clone(records)
	oneSplit := engine.Source{Splits: func(context.Context, input.Env) ([]input.Split, error) { return make([]input.Split, 1), nil }}
	open := func(t *thread, emit func(T)) func(task.Input) error {
		var i int
		t.describe = func([]byte) string { return "record " + typed.QuoteKey(records[i]) }
		return func(task.Input) error {
			for i, t.key = 0, []byte{}; i < len(records) && t.proceed(); i++ {
				emit(records[i])
			}
			t.key = nil
			return nil
		}
	}
	return &Dataset[T]{p: p, segments: []segment[T]{{origin{sources: []engine.Source{oneSplit}}, open}}}
}
