package avro

import (
	"errors"
	"fmt"
	"io"

	"example.com/tuskless/format/internal/frames"
	"example.com/tuskless/input"
)

const (
	firstWindow = 128 << 10
	// maxEmptyRows limits the rows of a block if they take no bytes, since nothing else does.
	maxEmptyRows = 1 << 24
)

var (
	errTooFewBytes  = errors.New("the block is damaged: it ends before its rows do")
	errTooManyBytes = errors.New("the block is damaged: it goes on after its last row")
)

// A reader goes through the rows of a split. It decodes them from a window on their
// block, so a block need not fit in memory.
type reader struct {
	in     *input.Stream
	file   *frames.Reader
	header header
	chain  frames.Chain

	offset int64 // of the block
	rows   int64 // that are left in it
	stored io.LimitedReader
	data   io.ReadCloser // nil once all the block has reached the window

	window  []byte
	unread  []byte // the end of the window
	decoder decoder
}

func newReader(in *input.Stream) (*reader, error) {
	r := &reader{in: in, file: frames.NewReader(in), offset: -1}
	r.decoder.limit = frames.MaxRecord(in.Env)
	in.OnClose(func() error {
		r.closeData()
		return nil
	})
	var err error
	if r.header, err = readHeader(r.file); err != nil {
		return nil, err
	}
	r.chain = r.header.chain(in, r.file)
	start, err := r.chain.Start()
	r.file.MoveTo(start)
	return r, err
}

// next has decode read one row. It is called again if the window ends inside the row.
func (r *reader) next(decode func(*decoder)) error {
	for r.rows == 0 {
		if err := r.nextBlock(); err != nil {
			return err
		}
	}
	for d := &r.decoder; ; {
		d.reset(r.unread)
		switch decode(d); {
		case d.err == nil && d.at > d.limit:
			return d.tooLarge()
		case d.err == nil:
			r.unread = r.unread[d.at:]
			r.rows--
			return nil
		case d.needs == 0:
			return d.err
		case r.data == nil:
			return errTooFewBytes
		case d.needs > d.limit:
			return d.tooLarge()
		}
		if err := r.fill(); err != nil {
			return err
		}
	}
}

// nextBlock checks that the current block has been read to its end, and opens the next.
func (r *reader) nextBlock() error {
	if r.data != nil && len(r.unread) == 0 {
		if err := r.fill(); err != nil {
			return err
		}
	}
	if len(r.unread) > 0 {
		return errTooManyBytes
	}
	if r.file.Offset() >= r.in.End {
		if r.offset < 0 {
			return io.EOF
		}
		return r.chain.Finish(r.file.Offset())
	}
	if _, err := r.file.Peek(1); err != nil {
		return err
	}
	r.offset = r.file.Offset()
	r.in.Mark(r.offset)
	block, err := readBlockHead(r.file)
	if err != nil {
		return err
	}
	if r.header.schema.empty && block.rows > maxEmptyRows {
		return fmt.Errorf("the block has %d rows that take no bytes, and the limit is %d", block.rows, maxEmptyRows)
	}
	if r.rows = block.rows; block.size == 0 {
		return r.header.endBlock(r.file, 0)
	}
	head := peekData(r.file, block.size)
	if room := r.in.Split.Memory + int64(r.decoder.limit); r.header.codec.memory(head, block.size) > room {
		return frames.TooLarge("decompressing the block", int(room))
	}
	r.stored = io.LimitedReader{R: r.file, N: block.size}
	if r.data, err = r.header.codec.open(head, &r.stored); err != nil {
		return failureOr(r.file, err)
	}
	return r.fill()
}

// fill moves what is unread to the start of the window, and reads on. The window
// doubles if that is more than half of it, so a long row is decoded only a few times.
func (r *reader) fill() error {
	if size := max(firstWindow, min(2*len(r.unread), r.decoder.limit+1)); size > len(r.window) {
		r.window = make([]byte, size)
	}
	filled := copy(r.window, r.unread)
	var err error
	for filled < len(r.window) && err == nil {
		var n int
		n, err = r.data.Read(r.window[filled:])
		filled += n
	}
	r.unread = r.window[:filled]
	switch {
	case err == io.EOF:
		r.closeData()
		return r.header.endBlock(r.file, r.stored.N) // some writers leave part of zlib's checksum after DEFLATE
	case err != nil:
		return failureOr(r.file, fmt.Errorf("the block is damaged: %w", err))
	}
	return nil
}

func (r *reader) closeData() {
	if r.data != nil {
		_ = r.data.Close() // Read has reported any damage
		r.data = nil
	}
}
