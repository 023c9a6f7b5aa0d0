package typed

import (
	"context"
	"fmt"
	"io"

	"example.com/tuskless/internal/engine/task"
	"example.com/tuskless/internal/inorder"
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
	var records int64
	flat, isFlat := format.(output.Flat[K, V])
	if to.Trial != nil && isFlat { // so that the search for bad records finds those that the format refuses
		nowhere := inorder.NewBuffer(io.Discard, inorder.Step)
		defer nowhere.Release()
		return run(flatEmitter(a, flat.Appender(a.Runner().Output), nowhere, &records))
	} else if to.Trial != nil {
		return run(func(K, V) { a.Proceed() })
	}
	defer func() { countOutput(a, records) }()
	if to.Buffer != nil {
		return run(flatEmitter(a, flat.Appender(to.Part.Settings), to.Buffer, &records))
	}
	writer, err := format.Create(a.Context(), to.Part)
	if err != nil {
		return err
	}
	defer Finish(&err, writer.Close)
	return run(func(key K, value V) {
		if a.Proceed() {
			records++
			err := writer.Write(key, value)
			if bad, ok := err.(*output.BadRecordError); ok { //nolint:errorlint // a writer that wraps it has told the record
				err = refusal(a, key, bad)
			}
			a.Fail(err)
		}
	})
}

// flatEmitter returns a function that appends a record to buffer, and counts it. The
// panic for a refused record stops there, since the user's code may emit on any goroutine.
func flatEmitter[K, V any](a *task.Attempt, appendRecord func([]byte, K, V) []byte, buffer *inorder.Buffer, records *int64) func(K, V) {
	return func(key K, value V) {
		if !a.Proceed() {
			return
		}
		defer func() {
			if recovered := recover(); recovered != nil {
				failOnRefusal(a, key, recovered)
			}
		}()
		*records++
		if buffer.Bytes = appendRecord(buffer.Bytes, key, value); buffer.Full() {
			a.Fail(buffer.Flush())
		}
	}
}

// failOnRefusal lets any other panic go on.
func failOnRefusal[K any](a *task.Attempt, key K, recovered any) {
	bad, ok := recovered.(*output.BadRecordError)
	if !ok {
		panic(recovered)
	}
	err := refusal(a, key, bad)
	if a.Position != nil {
		err = task.FromMapper(err) // so that the job may skip it
	}
	a.Fail(err)
}

// refusal adds the record to a format's error, and the place in the input if a split is being read.
func refusal[K any](a *task.Attempt, key K, bad *output.BadRecordError) error {
	err := fmt.Errorf("cannot write %s: %w", QuoteKey(key), bad)
	if a.Position != nil {
		return AtRecord(a.Position(), err)
	}
	return err
}

func countOutput(a *task.Attempt, records int64) {
	switch {
	case a.Plan().Uncounted:
	case a.Plan().ReadsFiles:
		a.Count(progress.MapOutputRecords, records)
	default:
		a.Count(progress.ReduceOutputRecords, records)
	}
}
