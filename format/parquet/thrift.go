package parquet

import (
	"encoding/binary"
	"errors"

	"github.com/parquet-go/parquet-go/encoding/thrift"

	"example.com/tuskless/format/row"
)

// Limits on one piece of metadata: a page's header, a field's or a row group's.
const (
	maxMetadata      = 16 << 20
	maxMetadataDepth = 16
)

// A metadataReader decodes Thrift's compact form. The library's decoder trusts the
// lengths and the nesting that it meets, so it gets only values that measure accepts.
type metadataReader struct {
	bytes   thrift.BytesReader
	decoder *thrift.Decoder
}

func newMetadataReader() metadataReader {
	bytes := new(thrift.CompactProtocol).NewReaderFromBytes(nil)
	return metadataReader{bytes, thrift.NewDecoder(bytes)}
}

// decode reads the window's next struct. Its strings are borrowed from the window.
func (m metadataReader) decode(w *window, into any) error {
	data, err := takeValue(w, thrift.STRUCT)
	if err != nil {
		return err
	}
	m.bytes.ResetBytes(data)
	if err := m.decoder.Decode(into); err != nil {
		return damaged("%v", err)
	}
	return nil
}

// takeValue passes the window's next value, and returns its bytes.
func takeValue(w *window, kind thrift.Type) (value []byte, err error) {
	err = scan(w, func(c *cursor) {
		all := c.data
		c.measure(kind, 0)
		value = all[:len(all)-len(c.data)]
	})
	return value, err
}

// scan moves the window past what parse takes. It tries again with more bytes for as
// long as parse runs out of them.
func scan(w *window, parse func(*cursor)) error {
	for want := 1; want <= maxMetadata; {
		data, err := w.peek(want)
		if err != nil {
			return err
		}
		c := cursor{data: data}
		if parse(&c); c.err == nil {
			w.skip(int64(len(data) - len(c.data)))
			return nil
		}
		if left := w.end - w.offset - int64(len(data)); !errors.Is(c.err, errShort) || uint64(left) < c.lacks {
			return c.err
		}
		want = len(data) + max(len(data), int(min(c.lacks, maxMetadata)))
	}
	return damaged("a piece of metadata has more than %d MiB", maxMetadata>>20)
}

// A cursor takes values from the front of data. After its first error it gives zeros.
type cursor struct {
	data  []byte
	err   error
	lacks uint64 // how many more bytes were needed, if err is errShort
}

func (c *cursor) fail(err error) {
	if c.data = nil; c.err == nil {
		c.err = err
	}
}

func (c *cursor) take(n uint64) (taken []byte) {
	if have := uint64(len(c.data)); n > have {
		if c.err == nil {
			c.lacks = n - have
		}
		c.fail(errShort)
		return nil
	}
	taken, c.data = c.data[:n], c.data[n:]
	return taken
}

func (c *cursor) byte() byte {
	if b := c.take(1); b != nil {
		return b[0]
	}
	return 0
}

// prefixed takes bytes that follow a 32-bit length.
func (c *cursor) prefixed() []byte {
	if size := c.take(4); size != nil {
		return c.take(uint64(binary.LittleEndian.Uint32(size)))
	}
	return nil
}

func (c *cursor) uvarint() uint64 {
	value, n := binary.Uvarint(c.data)
	switch {
	case n == 0:
		c.take(uint64(len(c.data)) + 1)
	case n < 0:
		c.fail(damaged("a number has more than 64 bits"))
	default:
		c.data = c.data[n:]
	}
	return value
}

func (c *cursor) varint() int64 {
	zigzag := c.uvarint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// field takes the header of the field after the one numbered last.
func (c *cursor) field(last int64) (id int64, kind thrift.Type) {
	header := c.byte()
	if header == 0 || header>>4 != 0 {
		if header != 0 && header&15 == 0 {
			c.fail(damaged("a field has no type"))
		}
		return last + int64(header>>4), thrift.Type(header & 15)
	}
	return c.varint(), thrift.Type(header)
}

// list takes the header of a list.
func (c *cursor) list() (size uint64, kind thrift.Type) {
	header := c.byte()
	if size = uint64(header >> 4); size == 15 {
		size = c.uvarint()
	}
	return size, thrift.Type(header & 15)
}

// measure passes a value of any kind that Parquet uses.
func (c *cursor) measure(kind thrift.Type, depth int) {
	if depth > maxMetadataDepth {
		c.fail(damaged("metadata is nested too deeply"))
		return
	}
	switch kind {
	case thrift.TRUE, thrift.FALSE, thrift.I8:
		c.take(1)
	case thrift.I16, thrift.I32, thrift.I64:
		c.uvarint()
	case thrift.DOUBLE:
		c.take(8)
	case thrift.BINARY:
		c.take(c.uvarint())
	case thrift.LIST, thrift.SET:
		size, element := c.list()
		if size > row.MaxFields {
			c.fail(damaged("a list in the metadata has %d elements", size))
		}
		for ; size > 0 && c.err == nil; size-- {
			c.measure(element, depth+1)
		}
	case thrift.STRUCT:
		for _, kind := c.field(0); kind != thrift.STOP; _, kind = c.field(0) {
			if kind != thrift.TRUE && kind != thrift.FALSE { // such a field's header is its value
				c.measure(kind, depth+1)
			}
		}
	default:
		c.fail(damaged("metadata has a value of the unknown type %d", kind))
	}
}
