package codec

import (
	"bufio"
	"io"
)

// bufferSize is how much compressed data a reader or a writer holds.
const bufferSize = 64 << 10

// A source is compressed data on its way to a decoder. It keeps the offset for
// messages, and its own failure, which is not damage and may be worth a retry.
type source struct {
	r      io.Reader
	offset int64
	err    error
}

func (s *source) Read(p []byte) (int, error) {
	if s.err != nil {
		return 0, s.err
	}
	n, err := s.r.Read(p)
	s.offset += int64(n)
	if err != io.EOF {
		s.err = err
	}
	return n, err
}

// A feed is a source with a buffer, so that a decoder takes no more than its own stream.
type feed struct {
	*bufio.Reader
	source source
}

func (f *feed) reset(data io.Reader, offset int64) {
	f.source = source{r: data, offset: offset}
	f.Reset(&f.source)
}

func (f *feed) offset() int64 { return f.source.offset - int64(f.Buffered()) }

func (f *feed) atEnd() bool {
	_, err := f.Peek(1)
	return err == io.EOF
}

// skipPadding passes the zeros with which tapes and block devices fill up a
// file. Zeros that do not reach the end are damage: they may have replaced data.
func (f *feed) skipPadding() error {
	if next, _ := f.Peek(1); len(next) == 0 || next[0] != 0 {
		return nil
	}
	for {
		switch b, err := f.ReadByte(); {
		case err == io.EOF:
			return nil
		case err != nil:
			return err
		case b != 0:
			_ = f.UnreadByte()
			return errJunk
		}
	}
}

// mayStartWith is true also if the feed ends part of the way through magic.
func (f *feed) mayStartWith(magic string) bool {
	head, _ := f.Peek(len(magic))
	return string(head) == magic[:len(head)]
}

// take returns the next n bytes, which must be there, until the next read.
func (f *feed) take(n int) ([]byte, error) {
	data, err := f.Peek(n)
	_, _ = f.Discard(len(data))
	if err != nil {
		return nil, errTruncated
	}
	return data, nil
}

// expect passes the bytes in want, and returns mismatch if others are next.
func (f *feed) expect(want []byte, mismatch error) error {
	for len(want) > 0 {
		got, err := f.take(min(len(want), bufferSize))
		if err != nil {
			return err
		}
		if string(got) != string(want[:len(got)]) {
			return mismatch
		}
		want = want[len(got):]
	}
	return nil
}
