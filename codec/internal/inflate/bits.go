package inflate

import (
	"bufio"
	"encoding/binary"
	"io"
)

// lookAhead is the most bytes that may be looked at between calls of fill.
const lookAhead = 16

// A bitReader reads bits, the lowest of each byte first, straight from its
// source's buffer. Past the end of the source it gives zeros, so that hot loops
// need check only now and then.
type bitReader struct {
	source *bufio.Reader
	err    error  // that ended the source
	data   []byte // the source's buffer, or padded
	filled uint   // bytes of data that came from the source
	at     uint   // bits
	padded [2 * lookAhead]byte
}

func (b *bitReader) overrun() bool { return b.at > b.filled*8 }

// fill makes lookAhead bytes readable, unless the reader is past the end.
func (b *bitReader) fill() bool {
	if b.at/8+lookAhead > uint(len(b.data)) && !b.overrun() {
		b.refill()
	}
	return !b.overrun()
}

func (b *bitReader) refill() {
	b.release()
	if b.err == nil {
		_, b.err = b.source.Peek(lookAhead)
	}
	b.data, _ = b.source.Peek(b.source.Buffered())
	if b.filled = uint(len(b.data)); b.filled < lookAhead {
		clear(b.padded[copy(b.padded[:], b.data):])
		b.data = b.padded[:]
	}
}

// release moves the source past the bytes that have been read whole.
func (b *bitReader) release() {
	_, _ = b.source.Discard(int(min(b.at/8, b.filled)))
	b.data, b.filled, b.at = nil, 0, b.at%8
}

// peek has the next 57 or more bits in its low end.
func (b *bitReader) peek() uint64 {
	if !b.fill() {
		return 0
	}
	return binary.LittleEndian.Uint64(b.data[b.at/8:]) >> (b.at % 8)
}

func (b *bitReader) read(n uint) int {
	value := b.peek() & (1<<n - 1)
	b.at += n
	return int(value)
}

func (b *bitReader) align() { b.at += -b.at % 8 }

// readBytes copies as many bytes as are at hand. The reader must be aligned.
func (b *bitReader) readBytes(p []byte) (int, error) {
	if !b.fill() || b.at == b.filled*8 {
		return 0, b.shortage()
	}
	n := copy(p, b.data[b.at/8:b.filled])
	b.at += 8 * uint(n)
	return n, nil
}

// check explains a failure by the end of the source, if that was passed, or
// else by cause, which may be nil.
func (b *bitReader) check(cause error) error {
	if b.overrun() {
		return b.shortage()
	}
	return cause
}

func (b *bitReader) shortage() error {
	if b.err == io.EOF {
		return io.ErrUnexpectedEOF
	}
	return b.err
}
