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
	return mapPerThread(ReadBorrowed(p, paths, input.Text{}), ordered.OwningDecoder[string])
}

// Read returns the values that format reads from paths, without their keys.
func Read[K, V any](p *Pipeline, paths []string, format input.Format[K, V]) *Dataset[V] {
	return owned(ReadBorrowed(p, paths, format))
}

// ReadPairs returns the keys and values that format reads from paths.
func ReadPairs[K, V any](p *Pipeline, paths []string, format input.Format[K, V]) *Dataset[Pair[K, V]] {
	return owned(read(p, paths, format, func(t *thread, emit func(Pair[K, V])) func(K, V) bool {
		return func(key K, value V) bool {
			emit(Pair[K, V]{key, value})
			return !t.stopped
		}
	}))
}

// ReadBorrowed is like [Read], but spares a copy: the byte slices of a record are
// valid only until the steps up to the next shuffle have returned.
func ReadBorrowed[K, V any](p *Pipeline, paths []string, format input.Format[K, V]) *Dataset[V] {
	return read(p, paths, format, func(t *thread, emit func(V)) func(K, V) bool {
		return func(_ K, value V) bool {
			emit(value)
			return !t.stopped
		}
	})
}

// owned returns copies of what a reader lends.
func owned[T any](d *Dataset[T]) *Dataset[T] {
	if !ordered.HoldsSlice[T]() {
		return d
	}
	if err := ordered.Check[T](); err != nil {
		d.p.fail(here(), fmt.Errorf("the records cannot be copied, so use ReadBorrowed: %w", err))
	}
	return mapPerThread(d, ordered.Cloner[T])
}

// read passes each record to the function that adapt returns, until that gives false.
func read[K, V, T any](p *Pipeline, paths []string, format input.Format[K, V], adapt func(*thread, func(T)) func(K, V) bool) *Dataset[T] {
	open := func(t *thread, emit func(T)) func(task.Input) error {
		yield := adapt(t, emit)
		return func(in task.Input) error {
			return typed.Read(t.Attempt, format, in.Split, func(records iter.Seq2[K, V]) error {
				records(yield)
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
