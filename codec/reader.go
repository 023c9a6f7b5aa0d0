package codec

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"sync"
)

var (
	errTruncated = errors.New("it is cut short")
	errJunk      = errors.New("what follows the end of the compressed data is not part of it")
	errFormat    = errors.New("it does not start as this format does")
	errChecksum  = errors.New("the data that ends here does not match its checksum")
)

// A decoder reads one stream at a time, and gives [io.EOF] at its end.
type decoder interface {
	// start begins the stream that is next in the feed.
	start(from *feed) error
	io.Reader
}

// A decoding is the part of a reader that is worth pooling.
type decoding struct {
	feed    feed
	decoder decoder
}

// A reader steps from stream to stream, and turns what goes wrong into an [*Error].
type reader struct {
	*decoding
	name string
	pool *sync.Pool // may be nil
	err  error
	// endsBefore, if set, picks streams before which the reader gives io.EOF.
	endsBefore func(*feed) bool
}

// idleReader returns a reader whose feed is yet to be reset.
func idleReader(name string, pool *sync.Pool, newDecoder func() decoder) *reader {
	var state *decoding
	if pool != nil {
		state, _ = pool.Get().(*decoding)
	}
	if state == nil {
		state = &decoding{feed{Reader: bufio.NewReaderSize(nil, bufferSize)}, newDecoder()}
	}
	return &reader{decoding: state, name: name, pool: pool}
}

func newReader(name string, r io.Reader, pool *sync.Pool, newDecoder func() decoder) (io.ReadCloser, error) {
	opened := idleReader(name, pool, newDecoder)
	opened.feed.reset(r, 0)
	if err := opened.startStream(); err != nil {
		_ = opened.Close()
		return nil, err
	}
	return opened, nil
}

func (r *reader) Read(p []byte) (n int, err error) {
	for n == 0 && len(p) > 0 && r.err == nil {
		switch n, err = r.decoder.Read(p); {
		case err == io.EOF:
			r.err = r.nextStream()
		case err != nil:
			r.err = r.damage(err)
		}
	}
	return n, r.err
}

func (r *reader) nextStream() error {
	if _, err := r.feed.Peek(1); err != nil {
		return err
	}
	if r.endsBefore != nil && r.endsBefore(&r.feed) {
		return io.EOF
	}
	return r.startStream()
}

func (r *reader) startStream() error {
	if err := r.decoder.start(&r.feed); err != nil {
		return r.damage(err)
	}
	return nil
}

func (r *reader) damage(err error) error {
	switch {
	case r.feed.source.err != nil:
		return r.feed.source.err
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		err = errTruncated
	case errors.Is(err, errJunk) && r.feed.offset() == 0:
		err = errFormat
	}
	return &Error{Codec: r.name, Offset: r.feed.offset(), Err: err}
}

func (r *reader) Close() error {
	if r.decoding != nil {
		if r.feed.reset(nil, 0); r.pool != nil {
			r.pool.Put(r.decoding)
		}
		r.decoding, r.err = nil, fs.ErrClosed
	}
	return nil
}

// A framesDecoder is a library's reader that takes all frames as one stream.
type framesDecoder struct {
	frames interface {
		Reset(from io.Reader)
		io.Reader
	}
}

func (d framesDecoder) start(from *feed) error {
	d.frames.Reset(from)
	_, err := from.Peek(1)
	return err
}

func (d framesDecoder) Read(p []byte) (int, error) { return d.frames.Read(p) }
