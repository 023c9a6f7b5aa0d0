package typed

import (
	"errors"
	"io"

	"example.com/tuskless/input"
	"example.com/tuskless/internal/engine/task"
)

// A filtered reader gives only the records that pass its attempt's [task.Filter].
type filtered[K, V any] struct {
	input.Reader[K, V]
	format  input.Format[K, V]
	attempt *task.Attempt
}

func (r filtered[K, V]) Next() (key K, value V, err error) {
	describe := func() (input.Position, []byte) {
		at := r.Position()
		if format, ok := r.format.(input.SpellingFormat[K, V]); ok {
			return at, format.Spell(key, value)
		}
		return at, recordText(at, key, value)
	}
	for passes := false; !passes && err == nil; {
		if r.attempt.Filter.Ended() || !r.attempt.Proceed() {
			return key, value, io.EOF
		}
		if key, value, err = r.Reader.Next(); err == nil {
			passes, err = r.attempt.Filter.Passes(describe)
		} else if bad, ok := errors.AsType[*input.BadRecordError](err); ok {
			err = r.attempt.Filter.Unreadable(r.Position(), bad)
		}
	}
	return key, value, err
}

// A limited reader gives only a split's first records.
type limited[K, V any] struct {
	input.Reader[K, V]
	left int64
}

func (r *limited[K, V]) Next() (key K, value V, err error) {
	if r.left--; r.left < 0 {
		return key, value, io.EOF
	}
	return r.Reader.Next()
}
