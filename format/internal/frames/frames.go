// Package frames splits files that are a chain of frames, each of which gives its own
// length: Avro's blocks and WARC's records. A split owns the frames that start in it.
//
// A frame's contents may look like frames, so only a walk from the first one proves
// where they start. Where [input.Env.Guess] allows it, a reader takes the first place
// that looks right, and the reader before it checks that its own frames end there.
package frames

import (
	"bytes"
	"cmp"
	"fmt"
	"io"

	"example.com/tuskless/input"
)

// A Chain describes the frames of one file.
type Chain struct {
	In *input.Stream
	// First is the offset of the first frame.
	First int64
	// Mark is found at every later frame, starting Lead bytes before it.
	Mark []byte
	Lead int64
	// Plausible reports whether what is at offset looks like a frame. It must depend
	// on the file's bytes alone, so a failure to read them is an error.
	Plausible func(offset int64) (bool, error)
	// Walk returns the offset of the first frame at or after target, or the file's size.
	// It begins with the frame at from.
	Walk func(from, target int64) (int64, error)
}

// framing tells this chain's frames from any others in the file: see [input.Stream.NoteStart].
type framing struct{ mark string }

// prove walks to the split's first frame, from the nearest that another reader has found.
func (c *Chain) prove() (int64, error) {
	own := framing{string(c.Mark)}
	start, err := c.Walk(max(c.First, c.In.KnownStart(own)), c.In.Start)
	if err == nil {
		c.In.NoteStart(own, c.In.Start, start)
	}
	return start, err
}

// Start returns the offset of the split's first frame. The split is empty if that is
// not before its end.
func (c *Chain) Start() (int64, error) {
	in := c.In
	switch {
	case in.Start <= c.First:
		return c.First, nil
	case in.Env.Guess == nil:
		return c.prove()
	}
	guess, err := c.guess(in.Start, in.End)
	if err != nil {
		return 0, err
	}
	in.Env.Guess(func() error {
		start, err := c.prove()
		if err == nil && min(start, in.End) != guess {
			err = c.wrongCut(in.Start)
		}
		return err
	})
	return guess, nil
}

// Finish returns [io.EOF] if the splits that follow will start at end, which is where
// the last frame of a split that is not empty ends.
func (c *Chain) Finish(end int64) error {
	size := c.In.Split.File.Size
	if c.In.End >= size {
		return io.EOF
	} else if c.In.Env.Guess == nil {
		c.In.NoteStart(framing{string(c.Mark)}, c.In.End, end)
		return io.EOF
	}
	guess, err := c.guess(c.In.End, min(end+1, size))
	if err == nil && guess != end {
		err = c.wrongCut(c.In.End)
	}
	return cmp.Or(err, io.EOF)
}

func (c *Chain) wrongCut(offset int64) error {
	return fmt.Errorf("%s: at offset %d, %w", c.In.Split.File.Path, offset, input.ErrWrongCut)
}

// guess returns the first plausible offset in [from, limit), or else limit.
func (c *Chain) guess(from, limit int64) (int64, error) {
	const step = 32 << 10
	window := make([]byte, min(step, max(limit-from, 0))+int64(len(c.Mark))-1)
	for ; from < limit; from += step {
		n, err := c.In.ReadAt(window, from-c.Lead)
		if err != nil && err != io.EOF {
			return 0, err
		}
		for at := 0; ; at++ {
			found := bytes.Index(window[at:n], c.Mark)
			if at += found; found < 0 || from+int64(at) >= limit {
				break
			}
			if ok, err := c.Plausible(from + int64(at)); ok || err != nil {
				return from + int64(at), err
			}
		}
	}
	return limit, nil
}
