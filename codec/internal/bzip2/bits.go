package bzip2

import (
	"encoding/binary"
	"io"
)

const (
	bufferSize = 64 << 10
	// lookAhead is the most bytes that may be consumed between calls of fill.
	lookAhead = groupSize*maxCodeLength/8 + 16
)

// A bitReader reads bits, the highest of each byte first. Past the end of its
// source it gives zeros, so that hot loops need check only now and then.
type bitReader struct {
	source io.Reader
	err    error // that ended the source
	base   int64 // the offset of buffer[0]
	filled uint  // bytes
	at     uint  // bits
	buffer [bufferSize + lookAhead]byte
}

func (b *bitReader) reset(source io.Reader, position int64) {
	b.source, b.err, b.base, b.filled, b.at = source, nil, position/8, 0, uint(position%8)
}

func (b *bitReader) position() int64 { return b.base*8 + int64(b.at) }

func (b *bitReader) overrun() bool { return b.at > b.filled*8 }

// fill makes lookAhead bytes readable, unless the reader is past the end.
func (b *bitReader) fill() bool {
	if b.at/8+lookAhead > b.filled && b.err == nil {
		b.refill()
	}
	return !b.overrun()
}

func (b *bitReader) refill() {
	used := b.at / 8
	kept := copy(b.buffer[:], b.buffer[used:b.filled])
	n, _ := io.ReadAtLeast(sourceOf{b}, b.buffer[kept:bufferSize], lookAhead)
	b.base, b.at, b.filled = b.base+int64(used), b.at%8, uint(kept+n)
	if b.err != nil {
		clear(b.buffer[b.filled:][:lookAhead])
	}
}

// sourceOf notes the source's own error, which io.ReadAtLeast may change or drop.
type sourceOf struct{ *bitReader }

func (s sourceOf) Read(p []byte) (n int, err error) {
	n, s.err = s.source.Read(p)
	return n, s.err
}

// window has the 57 or more bits from bit at of the buffer in its high end.
func (b *bitReader) window(at uint) uint64 {
	return binary.BigEndian.Uint64(b.buffer[at/8:]) << (at % 8)
}

func (b *bitReader) peek(n uint) uint64 {
	if !b.fill() {
		return 0
	}
	return b.window(b.at) >> (64 - n)
}

func (b *bitReader) read(n uint) uint64 {
	value := b.peek(n)
	b.at += n
	return value
}

func (b *bitReader) atEnd() bool { return b.fill() && b.at == b.filled*8 && b.err == io.EOF }

// check explains a failure by the end of the source, if that was passed, or
// else by cause, which may be nil.
func (b *bitReader) check(cause error) error {
	if b.overrun() {
		if b.err != io.EOF {
			return b.err
		}
		cause = errTruncated
	}
	if cause == nil {
		return nil
	}
	return &Damage{b.base + int64(min(b.at/8, b.filled)), cause}
}
