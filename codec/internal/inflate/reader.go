// Package inflate decodes DEFLATE (RFC 1951), the compression inside gzip and
// zlib. Such a file cannot be split, so this decoder's speed bounds a whole job.
package inflate

import (
	"bufio"
	"errors"
	"io"
)

const (
	minMatch    = 3
	maxMatch    = 258
	maxDistance = 32 << 10
	// windowFull is where decoding pauses, until the text has been read.
	windowFull = maxDistance + 64<<10
)

var (
	errHeader   = errors.New("a block's header is invalid")
	errSymbol   = errors.New("a block's content is invalid")
	errDistance = errors.New("a block refers to text before the start of the data")
)

// A Reader decodes one stream at a time, and allocates nothing. It is large and
// meant for reuse: call Reset first.
type Reader struct {
	in     bitReader
	err    error
	state  state
	last   bool // no block follows the current one
	stored int  // the bytes left in a stored block
	fixed  bool // main and distances are the fixed codes

	main, distances code

	// window has the latest text up to decoded, of which Read gave that up to
	// given. The extra bytes let the last match be copied in whole strides.
	given, decoded int
	window         [windowFull + maxMatch + stride]byte
}

type state int

const (
	betweenBlocks state = iota
	inStored
	inCoded
)

// Reset starts to read the stream that is next in source. It looks a little
// past the stream, so a source that has failed must go on failing.
func (r *Reader) Reset(source *bufio.Reader) {
	r.in = bitReader{source: source}
	r.err, r.state, r.last, r.given, r.decoded = nil, betweenBlocks, false, 0, 0
}

// Read gives the text. At [io.EOF] the source is just past the stream, and at
// any other error it is where that came to light. A stream that is cut short
// gives [io.ErrUnexpectedEOF].
func (r *Reader) Read(p []byte) (int, error) {
	if r.given == r.decoded && r.err == nil {
		if r.err = r.decode(); r.err != nil {
			r.in.align()
			r.in.release()
		}
	}
	n := copy(p, r.window[r.given:r.decoded])
	if r.given += n; r.given < r.decoded {
		return n, nil
	}
	return n, r.err
}

// decode fills the window, which must have been read.
func (r *Reader) decode() (err error) {
	if r.decoded >= windowFull {
		r.decoded = copy(r.window[:], r.window[r.decoded-maxDistance:r.decoded])
		r.given = r.decoded
	}
	for err == nil && r.decoded < windowFull {
		switch {
		case r.state == inCoded:
			err = r.readCoded()
		case r.state == inStored:
			err = r.readStored()
		case r.last:
			err = io.EOF
		default:
			err = r.readHeader()
		}
	}
	return err
}

func (r *Reader) readStored() error {
	if r.stored == 0 {
		r.state = betweenBlocks
		return nil
	}
	n, err := r.in.readBytes(r.window[r.decoded:min(r.decoded+r.stored, windowFull)])
	r.decoded += n
	r.stored -= n
	return err
}

func (r *Reader) readCoded() (err error) {
	before := r.decoded
	if r.in.fill() {
		err = r.decodeSymbols()
	}
	if r.in.overrun() {
		r.decoded = before // some of it was made of the padding
	}
	return r.in.check(err)
}
