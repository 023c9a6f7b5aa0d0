package codec

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"sync"
)

// An encoder writes one stream at a time. Close ends it.
type encoder interface {
	Reset(to io.Writer)
	io.WriteCloser
}

// An encoding is the part of a writer that is worth pooling.
type encoding struct {
	buffer  *bufio.Writer
	encoder encoder
}

type writer struct {
	*encoding
	pool *sync.Pool
}

func newWriter(w io.Writer, pool *sync.Pool, newEncoder func() (encoder, error)) (io.WriteCloser, error) {
	state, ok := pool.Get().(*encoding)
	if !ok {
		fresh, err := newEncoder()
		if err != nil {
			return nil, err
		}
		state = &encoding{bufio.NewWriterSize(nil, bufferSize), fresh}
	}
	state.buffer.Reset(w)
	state.encoder.Reset(state.buffer)
	return &writer{state, pool}, nil
}

func (w *writer) Write(p []byte) (int, error) {
	if w.encoding == nil {
		return 0, fs.ErrClosed
	}
	return w.encoder.Write(p)
}

func (w *writer) Close() error {
	if w.encoding == nil {
		return nil
	}
	err := cmp.Or(w.encoder.Close(), w.buffer.Flush())
	w.buffer.Reset(nil)
	w.pool.Put(w.encoding)
	w.encoding = nil
	return err
}

// chooseLevel checks a codec's Level, in which zero means the usual one.
func chooseLevel(level, usual, highest int) (int, error) {
	if level < 0 || level > highest {
		return 0, fmt.Errorf("compression level %d is not between 1 and %d", level, highest)
	}
	return cmp.Or(level, usual), nil
}
