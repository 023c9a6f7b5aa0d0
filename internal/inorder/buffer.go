package inorder

import (
	"context"
	"io"
	"sync"
)

// Step keeps writes large, and their bytes in the processor's cache.
const Step = 256 << 10

// A Buffer holds output, which its user appends to Bytes.
type Buffer struct {
	Bytes []byte

	w           io.Writer
	limit, most int
	// These are set if the buffer shares w.
	ctx  context.Context
	turn <-chan struct{}
}

var buffers sync.Pool // of *Buffer

// NewBuffer returns a buffer that is full at most bytes, or sooner.
func NewBuffer(w io.Writer, most int) *Buffer {
	b, ok := buffers.Get().(*Buffer)
	if !ok || b.most != most {
		b = &Buffer{Bytes: make([]byte, 0, most+most/8)}
	}
	*b = Buffer{Bytes: b.Bytes[:0], w: w, limit: min(Step, most), most: most}
	return b
}

// Release ends the use of the buffer.
func (b *Buffer) Release() {
	*b = Buffer{Bytes: b.Bytes, most: b.most}
	buffers.Put(b)
}

// Full reports whether it is time to call Flush.
func (b *Buffer) Full() bool { return len(b.Bytes) >= b.limit }

// Flush writes the bytes, unless it is too early and there is room for more.
func (b *Buffer) Flush() error {
	select {
	case <-b.turn:
	default:
		if b.turn != nil && len(b.Bytes) < b.most {
			b.limit = min(len(b.Bytes)+Step, b.most)
			return nil
		}
	}
	return b.write()
}

// write waits for the buffer's turn.
func (b *Buffer) write() (err error) {
	if b.turn != nil {
		_, err = await(b.ctx, b.turn)
	}
	if err == nil && len(b.Bytes) > 0 {
		_, err = b.w.Write(b.Bytes)
	}
	b.Bytes, b.limit = b.Bytes[:0], min(Step, b.most)
	return err
}
