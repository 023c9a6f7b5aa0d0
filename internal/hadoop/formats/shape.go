package formats

import (
	"example.com/tuskless"
	"example.com/tuskless/internal/hadoop/writable"
	"example.com/tuskless/internal/shuffle/ordered"
)

// A Shape tells what the bytes of records mean. So records of any of Hadoop's
// classes travel as two byte slices, and text pays nothing for the others.
type Shape struct{ Key, Value Column }

// TextShape is that of most records.
func TextShape() Shape { return Shape{Texts, Texts} }

// A Column is the class of all keys, or of all values. Each is held as the Data
// of a [Writable].
type Column writable.Class

// The columns are named after their classes.
const (
	// Mixed is for classes that only the files know. Each Data follows a byte
	// with its class.
	Mixed      = Column(writable.Unknown)
	Nulls      = Column(writable.Null)
	Texts      = Column(writable.Text)
	RawBytes   = Column(writable.Bytes)
	TypedBytes = Column(writable.TypedBytes)
	Ints       = Column(writable.Int)
	Longs      = Column(writable.Long)
)

// Get returns a key or value of the column with its class.
func (c Column) Get(data []byte) Writable {
	if c == Mixed {
		return Writable{writable.Class(data[0]), data[1:]}
	}
	return Writable{writable.Class(c), data}
}

// Put is the reverse of [Column.Get]. It fails if w is of another class.
func (c Column) Put(w Writable) (data []byte, ok bool) {
	if c == Mixed {
		return w.appendMixed(nil), true
	}
	return w.Data, c == Column(w.Class)
}

func (w Writable) appendMixed(dst []byte) []byte {
	return append(append(dst, byte(w.Class)), w.Data...)
}

// HoldsBytes reports whether the column's Data is sorted, hashed and spelled as it is.
func (c Column) HoldsBytes() bool { return writable.Class(c).HoldsBytes() }

func (c Column) className() string { return writable.Class(c).String() }

// String names the class for a message.
func (c Column) String() string {
	if c == Mixed {
		return "the input's own class"
	}
	return c.className()
}

// SortKey returns the order of the column's class, or nil if that is the order
// of its bytes.
func (c Column) SortKey() tuskless.KeyFunc[[]byte] {
	if c.HoldsBytes() {
		return nil
	}
	return func() func(dst, key []byte) []byte {
		appendInteger, appendFloat := ordered.Appender[int64](), ordered.Appender[float64]()
		return func(dst, data []byte) []byte {
			key := c.Get(data)
			if n, ok := key.Integer(); ok {
				return appendInteger(dst, n)
			}
			if key.Class == writable.Float || key.Class == writable.Double {
				return appendFloat(dst, key.Class.Float(key.Data))
			}
			return dst // the key's own bytes break the tie
		}
	}
}

// Partition is Hadoop's HashPartitioner.
func (c Column) Partition(key []byte, reducers int) int {
	return ordered.Partition(c.Get(key).hash(), reducers)
}
