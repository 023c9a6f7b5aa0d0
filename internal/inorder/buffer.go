package inorder

import (
	"context"
	"io"
	"runtime/trace"
	"sync"

	"example.com/tuskless/storage"
)

// Step keeps writes large, and their bytes in the processor's cache.
const Step = 256 << 10

// leastPlaced is the least buffer that is worth placing, since each may wait for a disk.
const leastPlaced = 4 << 20

// A Placer is a file that several threads can fill at once.
type Placer interface {
	// CanPlace reports whether Place may be called now, in place of Write.
	CanPlace() bool
	// Place makes p the file's next bytes, but leaves the work to fill, which
	// may run beside later calls. Until that returns, p must stay as it is.
	Place(p []byte) (fill func() error)
}

// A Buffer holds output, which its user appends to Bytes.
type Buffer struct {
	Bytes []byte
	// NewScratch, if set, lets a piece that is full before its turn go on in a file.
	NewScratch func() (storage.Scratch, error)

	w           io.Writer
	limit, most int
	// These are set if the buffer shares w.
	ctx  context.Context
	turn <-chan struct{}

	overflow   storage.Scratch
	overflowed int64
	readBack   []byte // which the overflow passes through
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
	b.dropOverflow()
	*b = Buffer{Bytes: b.Bytes, most: b.most}
	buffers.Put(b)
}

// Follow makes the buffer a piece that may write once turn is closed.
func (b *Buffer) Follow(ctx context.Context, turn <-chan struct{}) { b.ctx, b.turn = ctx, turn }

// Full reports whether it is time to call Flush.
func (b *Buffer) Full() bool { return len(b.Bytes) >= b.limit }

// Flush writes the bytes, unless it is too early and there is room for more.
func (b *Buffer) Flush() error {
	isEarly := b.turn != nil
	select {
	case <-b.turn:
		isEarly = false
	default:
	}
	switch {
	case len(b.Bytes) < b.most && (isEarly || b.placer() != nil):
		b.limit = min(len(b.Bytes)+Step, b.most)
		return nil
	case isEarly && b.NewScratch != nil:
		return b.setAside()
	}
	return b.Finish(func() {})
}

// placer returns the file if the buffer, whose turn it must be, can be placed in it.
func (b *Buffer) placer() Placer {
	if file, ok := b.w.(Placer); ok && b.turn != nil && b.NewScratch == nil && b.most >= leastPlaced && file.CanPlace() {
		return file
	}
	return nil
}

func (b *Buffer) empty() { b.Bytes, b.limit = b.Bytes[:0], min(Step, b.most) }

// Finish waits for the buffer's turn. It calls passTurn once the bytes have their place in the file.
func (b *Buffer) Finish(passTurn func()) error {
	defer b.empty()
	defer b.dropOverflow()
	if b.turn != nil {
		if _, err := await(b.ctx, b.turn); err != nil {
			return err
		}
	}
	fill, err := b.takeTurn()
	if err != nil {
		return err
	}
	if passTurn(); fill == nil {
		return nil
	}
	return fill()
}

func (b *Buffer) takeTurn() (fill func() error, err error) {
	defer trace.StartRegion(context.Background(), TurnRegion).End()
	if err := b.writeOverflow(); err != nil || len(b.Bytes) == 0 {
		return nil, err
	}
	if file := b.placer(); file != nil {
		return file.Place(b.Bytes), nil
	}
	_, err = b.w.Write(b.Bytes)
	return nil, err
}

func (b *Buffer) setAside() (err error) {
	defer b.empty()
	if b.overflow == nil {
		if b.overflow, err = b.NewScratch(); err != nil {
			return err
		}
	}
	n, err := b.overflow.Write(b.Bytes)
	b.overflowed += int64(n)
	return err
}

func (b *Buffer) writeOverflow() error {
	if b.overflow == nil {
		return nil
	}
	if b.readBack == nil {
		b.readBack = make([]byte, min(Step, b.most))
	}
	_, err := io.CopyBuffer(struct{ io.Writer }{b.w}, io.NewSectionReader(b.overflow, 0, b.overflowed), b.readBack)
	return err
}

func (b *Buffer) dropOverflow() {
	if b.overflow != nil {
		_ = b.overflow.Close() // nothing in it matters any more
	}
	b.overflow, b.overflowed = nil, 0
}
