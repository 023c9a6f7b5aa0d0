package tuskless

import (
	"context"
	"io"

	"example.com/tuskless/internal/engine"
	"example.com/tuskless/output"
)

// An Output is the reduce half of a job: a reducer, a format and a folder.
type Output[K, V any] struct {
	folder    string
	stateless bool
	err       error // of a format that cannot write its types
	// createStream is set for a flat format.
	createStream func(context.Context, output.Part) (io.WriteCloser, error)
	// reduce and bypass return how many records they wrote.
	reduce func(*engine.Attempt, *Group[K, V], engine.Target) (int64, error)
	// bypass writes what a mapper emits. It is nil if the format has other types.
	bypass func(*engine.Attempt, engine.Target, func(*Context[K, V]) error) (int64, error)
}

// Reduce returns the output that passes each partition to reducer, and writes
// what it emits to folder with format.
func Reduce[K, V, KO, VO any](reducer Reducer[K, V, KO, VO], format output.Format[KO, VO], folder string) Output[K, V] {
	out := Output[K, V]{
		folder: folder, err: output.Check(format),
		reduce: func(attempt *engine.Attempt, group *Group[K, V], to engine.Target) (int64, error) {
			return write(attempt, format, to, func(c *Context[KO, VO]) error { return reducer(c, group.all) })
		},
	}
	if flat, ok := format.(output.Flat[KO, VO]); ok {
		out.createStream = flat.CreateStream
	}
	if format, ok := format.(output.Format[K, V]); ok {
		out.bypass = func(attempt *engine.Attempt, to engine.Target, run func(*Context[K, V]) error) (int64, error) {
			return write(attempt, format, to, run)
		}
	}
	return out
}

// Write returns the output that writes the shuffle's records as they are.
func Write[K, V any](format output.Format[K, V], folder string) Output[K, V] {
	out := Reduce(identityReducer[K, V], format, folder)
	out.stateless = true
	return out
}

// write calls run with a context that emits to a task's output.
func write[K, V any](
	attempt *engine.Attempt, format output.Format[K, V], to engine.Target, run func(*Context[K, V]) error,
) (records int64, err error) {
	if buffer := to.Buffer; buffer != nil {
		appendRecord := format.(output.Flat[K, V]).Appender(to.Part.Settings)
		err = run(newContext(attempt, func(key K, value V) {
			if attempt.Proceed() {
				records++
				if buffer.Bytes = appendRecord(buffer.Bytes, key, value); buffer.Full() {
					attempt.Fail(buffer.Flush())
				}
			}
		}))
		return records, err
	}
	writer, err := format.Create(attempt.Context(), to.Part)
	if err != nil {
		return 0, err
	}
	defer finish(&err, writer.Close)
	err = run(newContext(attempt, func(key K, value V) {
		if attempt.Proceed() {
			records++
			attempt.Fail(writer.Write(key, value))
		}
	}))
	return records, err
}
