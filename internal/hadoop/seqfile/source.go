package seqfile

import (
	"bytes"
	"errors"
	"io"

	"example.com/tuskless/internal/hadoop/writable"
)

// Reads start small, since a split may want only the header, and then double.
const minRead, maxRead = 4 << 10, 256 << 10

var (
	errCutShort = errors.New("the file ends too soon: it was cut short, or a length in it is wrong")
	errShrunk   = errors.New("the file has become shorter since it was listed")
)

// A source is a window that moves over a file.
type source struct {
	file     io.ReaderAt
	size     int64
	buf      []byte
	pos      int   // of the next byte
	base     int64 // the offset of buf[0]
	readSize int
	err      error // the storage's, which is not damage
}

func (s *source) offset() int64 { return s.base + int64(s.pos) }
func (s *source) left() int64   { return s.size - s.offset() }

func (s *source) seek(offset int64) {
	if s.base <= offset && offset <= s.base+int64(len(s.buf)) {
		s.pos = int(offset - s.base)
	} else {
		s.buf, s.pos, s.base = s.buf[:0], 0, offset
	}
}

// peek returns at least the next n bytes, which are valid until the next call.
func (s *source) peek(n int) ([]byte, error) {
	kept := s.buf[s.pos:]
	if len(kept) >= n {
		return kept, nil
	}
	if int64(n) > s.left() {
		return nil, errCutShort
	}
	s.readSize = min(max(2*s.readSize, minRead), maxRead)
	want := int(min(int64(max(n, s.readSize)), s.left()))
	if want > cap(s.buf) {
		s.buf = make([]byte, want)
	}
	s.base, s.pos, s.buf = s.offset(), 0, s.buf[:want]
	have := copy(s.buf, kept)
	if got, err := s.file.ReadAt(s.buf[have:], s.base+int64(have)); have+got < want {
		if err == io.EOF { // which a caller would take for the end of its records
			err = errShrunk
		}
		s.buf, s.err = s.buf[:have], err
		return nil, err
	}
	return s.buf, nil
}

func (s *source) take(n int) ([]byte, error) {
	data, err := s.peek(n)
	if err != nil {
		return nil, err
	}
	s.pos += n
	return data[:n:n], nil
}

func (s *source) vint() (int64, error) {
	data, err := s.peek(int(min(writable.MaxVintSize, s.left())))
	if err != nil {
		return 0, err
	}
	n, size := writable.Vint(data)
	if size == 0 {
		return 0, errCutShort
	}
	s.pos += size
	return n, nil
}

// Read serves a decompressor.
func (s *source) Read(p []byte) (int, error) {
	data, err := s.peek(1)
	n := copy(p, data)
	s.pos += n
	return n, err
}

// find returns the first offset from from up to limit at which pattern starts,
// or else limit.
func (s *source) find(pattern []byte, from, limit int64) (int64, error) {
	for s.seek(from); s.offset() < limit && s.left() >= int64(len(pattern)); {
		data, err := s.peek(len(pattern))
		if err != nil {
			return 0, err
		}
		if i := bytes.Index(data, pattern); i >= 0 {
			return min(s.offset()+int64(i), limit), nil
		}
		s.pos += len(data) - len(pattern) + 1
	}
	return limit, nil
}
