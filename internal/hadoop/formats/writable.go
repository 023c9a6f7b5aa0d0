package formats

import (
	"encoding/binary"

	"example.com/tuskless/internal/hadoop/writable"
	"example.com/tuskless/internal/shuffle/ordered"
)

// A Writable is a key or value of one of Hadoop's standard classes.
type Writable struct {
	Class writable.Class
	// Data is serialized, except that a class that holds bytes has them alone.
	Data []byte
}

// AppendSerialized appends what the class's write method would.
func (w Writable) AppendSerialized(dst []byte) []byte {
	if w.Class.HoldsBytes() {
		dst = w.Class.AppendLength(dst, len(w.Data))
	}
	return append(dst, w.Data...)
}

// SerializedSize returns how much [Writable.AppendSerialized] appends.
func (w Writable) SerializedSize() int {
	if w.Class == writable.Text {
		return int(writable.TextSize(w.Data))
	} else if w.Class.HoldsBytes() {
		return 4 + len(w.Data)
	}
	return len(w.Data)
}

// AppendString appends what Java's toString gives, which for bytes is hexadecimal.
func (w Writable) AppendString(dst []byte) []byte {
	if w.Class == writable.Text {
		return append(dst, w.Data...)
	}
	start := len(dst)
	dst = w.AppendSerialized(dst)
	text := len(dst)
	dst = w.Class.AppendText(dst, dst[start:text])
	return append(dst[:start], dst[text:]...)
}

// AppendSpelled appends w as a script is sent it in a line: bytes as they are,
// and the rest as Java prints them.
func (w Writable) AppendSpelled(dst []byte) []byte {
	if w.Class.HoldsBytes() {
		return append(dst, w.Data...)
	}
	return w.Class.AppendText(dst, w.Data)
}

// A Speller is [Writable.AppendSpelled] without the copy.
type Speller struct{ text []byte }

// Spell returns bytes that are valid until its next call.
func (s *Speller) Spell(w Writable) []byte {
	if w.Class.HoldsBytes() {
		return w.Data
	}
	s.text = w.Class.AppendText(s.text[:0], w.Data)
	return s.text
}

// hash is Java's hashCode.
func (w Writable) hash() int32 {
	switch n, isInteger := w.Integer(); {
	case isInteger:
		return int32(n)
	case w.Class.HoldsBytes():
		return ordered.HashText(w.Data)
	case w.Class == writable.Float, w.Class == writable.Double:
		return int32(binary.BigEndian.Uint32(w.Data[len(w.Data)-4:]))
	case w.Class == writable.Boolean && w.Data[0] == 0:
		return 1
	}
	return 0
}

// Integer returns the value of a class of whole numbers.
func (w Writable) Integer() (n int64, ok bool) {
	if !w.Class.IsInteger() {
		return 0, false
	}
	return w.Class.Integer(w.Data), true
}
