package builtin

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strconv"

	"example.com/tuskless/internal/hadoop/formats"
	"example.com/tuskless/internal/hadoop/writable"
)

// sum adds the values of each key.
func sum(in Records, shape formats.Shape, number formats.Column, emit Emitter) error {
	var current, result []byte
	var total int64
	started := false
	flush := func() error {
		if !started {
			return nil
		}
		result = AppendNumber(result[:0], number, total)
		return emit(current, result)
	}
	for key, value := range in {
		if !started || !bytes.Equal(key, current) {
			if err := flush(); err != nil {
				return err
			}
			current, total, started = append(current[:0], key...), 0, true
		}
		n, err := Addend(shape, key, value)
		if err != nil {
			return err
		}
		total += n
	}
	return flush()
}

// Addend returns the value of a record that is to be summed: a whole number of
// any class, or its text.
func Addend(shape formats.Shape, key, value []byte) (int64, error) {
	w := shape.Value.Get(value)
	if n, ok := w.Integer(); ok {
		return n, nil
	}
	text := w.Data
	if w.Class != writable.Text {
		text = w.AppendString(nil)
	}
	n, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil || w.Class == writable.Bytes {
		return 0, fmt.Errorf("cannot add the value %.200q of %.200q, which is not a whole number of 64 bits",
			text, shape.Key.Get(key).AppendString(nil))
	}
	return n, nil
}

// AppendNumber appends n as one of [formats.Longs] or [formats.Ints]. As in Java,
// it wraps around.
func AppendNumber(dst []byte, number formats.Column, n int64) []byte {
	if number == formats.Ints {
		return binary.BigEndian.AppendUint32(dst, uint32(n))
	}
	return binary.BigEndian.AppendUint64(dst, uint64(n))
}
