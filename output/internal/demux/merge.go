package demux

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
)

// fanIn is how many runs are read at once.
const fanIn = 128

// mergeAll first joins neighbouring runs until few enough are left.
func (b *Buffer) mergeAll(take func(name, data []byte) error) error {
	for len(b.runs) > fanIn {
		var joined []run
		for group := range slices.Chunk(b.runs, fanIn) {
			start := b.size
			err := b.merge(group, func(name, data []byte) error {
				b.beginSegment(name, len(data))
				b.write(data)
				return nil
			})
			if err := cmp.Or(err, b.out.Flush()); err != nil {
				return err
			}
			joined = append(joined, run{start, b.size})
		}
		b.runs = joined
	}
	return b.merge(b.runs, take)
}

func (b *Buffer) merge(runs []run, take func(name, data []byte) error) error {
	var cursors []*cursor
	for _, r := range runs {
		c := &cursor{in: bufio.NewReaderSize(&runReader{b.scratch, r}, bufferSize)}
		if err := c.advance(); err != nil {
			return err
		}
		cursors = append(cursors, c)
	}
	var name, data []byte
	for {
		if cursors = slices.DeleteFunc(cursors, func(c *cursor) bool { return c.ended }); len(cursors) == 0 {
			return nil
		}
		least := slices.MinFunc(cursors, func(a, b *cursor) int { return bytes.Compare(a.name, b.name) })
		name = append(name[:0], least.name...)
		for _, c := range cursors {
			for !c.ended && bytes.Equal(c.name, name) {
				var err error
				if data, err = c.read(data, c.length); err != nil {
					return err
				}
				if err := cmp.Or(take(name, data), c.advance()); err != nil {
					return err
				}
			}
		}
	}
}

// A runReader gives [io.EOF] at its run's end, and nowhere else.
type runReader struct {
	scratch io.ReaderAt
	run
}

func (r *runReader) Read(p []byte) (int, error) {
	if r.start == r.end {
		return 0, io.EOF
	}
	n, err := r.scratch.ReadAt(p[:min(int64(len(p)), r.end-r.start)], r.start)
	if r.start += int64(n); err == io.EOF && r.start < r.end {
		err = fmt.Errorf("reading a scratch file: %w", io.ErrUnexpectedEOF)
	}
	return n, err
}

// A cursor stands before the data of one of a run's segments.
type cursor struct {
	in     *bufio.Reader
	name   []byte
	length uint64
	ended  bool
}

func (c *cursor) advance() error {
	nameLength, err := binary.ReadUvarint(c.in)
	if c.ended = err == io.EOF; c.ended {
		return nil
	}
	if err == nil {
		c.length, err = binary.ReadUvarint(c.in)
	}
	if err == nil {
		c.name, err = c.read(c.name, nameLength)
	}
	return err
}

func (c *cursor) read(buffer []byte, length uint64) ([]byte, error) {
	buffer = slices.Grow(buffer[:0], int(length))[:length]
	_, err := io.ReadFull(c.in, buffer)
	return buffer, err
}
