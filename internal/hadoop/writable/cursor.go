package writable

import (
	"fmt"
	"io"
	"slices"
)

// A Cursor walks over the values of one record. It takes them from Data and,
// past its end, from More.
type Cursor struct {
	Data []byte
	At   int
	// More, if set, is read only as far as needed, until Data has Limit bytes.
	More  io.Reader
	Limit int
}

// take passes n bytes, which are valid until the next call.
func (c *Cursor) take(n int) ([]byte, error) {
	const step = 1 << 20 // so that a false length claims little memory
	end := c.At + n
	for len(c.Data) < end {
		switch {
		case c.More == nil:
			return nil, io.ErrUnexpectedEOF
		case end > c.Limit:
			return nil, fmt.Errorf("a record of at least %d bytes is over the limit of %d that --memory sets", end, c.Limit)
		}
		had := len(c.Data)
		size := min(end, had+step)
		c.Data = slices.Grow(c.Data, size-had)[:size]
		if _, err := io.ReadFull(c.More, c.Data[had:]); err == io.EOF {
			return nil, io.ErrUnexpectedEOF
		} else if err != nil {
			return nil, err
		}
	}
	c.At = end
	return c.Data[end-n : end], nil
}

func (c *Cursor) length() (int, error) {
	data, err := c.take(4)
	if err != nil {
		return 0, err
	}
	n := int(fixed(data))
	if n < 0 {
		return 0, fmt.Errorf("the length %d is negative", n)
	}
	return n, nil
}

// SkipBytes passes a 32-bit length and that many bytes.
func (c *Cursor) SkipBytes() error {
	n, err := c.length()
	if err == nil {
		_, err = c.take(n)
	}
	return err
}
