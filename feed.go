package tuskless

import (
	"io"

	"example.com/tuskless/input"
	"example.com/tuskless/internal/borrow"
	"example.com/tuskless/internal/engine"
)

// A feed is a reader's records, counted.
type feed[K, V any] struct {
	attempt *engine.Attempt
	reader  input.Reader[K, V]
	gauge   input.ProgressReader // or nil
	count   int64
	ended   bool
}

func newFeed[K, V any](attempt *engine.Attempt, format input.Format[K, V], reader input.Reader[K, V]) *feed[K, V] {
	if sieve := attempt.Sieve(); sieve != nil {
		reader = sievedReader[K, V]{reader, format, sieve, attempt}
	}
	gauge, _ := reader.(input.ProgressReader)
	return &feed[K, V]{attempt: attempt, reader: borrow.Reader(reader), gauge: gauge}
}

func (f *feed[K, V]) records(yield func(K, V) bool) {
	gauge := f.gauge
	for !f.ended && f.attempt.Proceed() {
		key, value, err := f.reader.Next()
		if err != nil {
			f.ended = true
			if err != io.EOF {
				f.attempt.Fail(err)
			}
			return
		}
		f.count++
		if gauge != nil {
			f.attempt.SetProgress(gauge.Progress())
		}
		if !yield(key, value) {
			return
		}
	}
}
