package typed

import (
	"context"
	"io"

	"example.com/tuskless/internal/engine/task"
	"example.com/tuskless/output"
	"example.com/tuskless/progress"
)

// CreateStream returns the format's method of that name if the format is flat, or else nil.
func CreateStream[K, V any](format output.Format[K, V]) func(context.Context, output.Part) (io.WriteCloser, error) {
	if flat, ok := format.(output.Flat[K, V]); ok {
		return flat.CreateStream
	}
	return nil
}

// Write calls run with a function that writes a record to a task's part file.
func Write[K, V any](a *task.Attempt, format output.Format[K, V], to task.Target, run func(emit func(K, V)) error) (err error) {
	if to.Trial != nil {
		return run(func(K, V) { a.Proceed() })
	}
	var records int64
	defer func() { countOutput(a, records) }()
	if buffer := to.Buffer; buffer != nil {
		appendRecord := format.(output.Flat[K, V]).Appender(to.Part.Settings)
		return run(func(key K, value V) {
			if a.Proceed() {
				records++
				if buffer.Bytes = appendRecord(buffer.Bytes, key, value); buffer.Full() {
					a.Fail(buffer.Flush())
				}
			}
		})
	}
	writer, err := format.Create(a.Context(), to.Part)
	if err != nil {
		return err
	}
	defer Finish(&err, writer.Close)
	return run(func(key K, value V) {
		if a.Proceed() {
			records++
			a.Fail(writer.Write(key, value))
		}
	})
}

func countOutput(a *task.Attempt, records int64) {
	if a.Plan().ReadsFiles {
		a.Count(progress.MapOutputRecords, records)
	} else {
		a.Count(progress.ReduceOutputRecords, records)
	}
}
