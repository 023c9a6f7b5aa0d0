// Package demux groups bytes by name, in fixed memory and one scratch file.
package demux

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"example.com/tuskless/storage"
)

const (
	entrySize  = 24
	bufferSize = 16 << 10
)

// A Buffer takes data under any names in any order, and gives it back by name.
// It is for one goroutine.
type Buffer struct {
	// Memory is how many bytes are gathered before they go to the scratch file.
	Memory int
	// NewScratch is called at most once.
	NewScratch func() (storage.Scratch, error)

	buffer  []byte
	entries []entry

	scratch storage.Scratch
	out     *bufio.Writer
	size    int64 // of the scratch file, with what is in out
	runs    []run
}

// An entry is a name and its data, one after the other in the buffer.
type entry struct{ name, data, end int }

// A run is a part of the scratch file that holds segments in name order.
// A segment is a name's length, its data's length, the name and the data.
type run struct{ start, end int64 }

// Add copies name and data.
func (b *Buffer) Add(name, data []byte) error {
	if last := len(b.entries) - 1; last < 0 || !bytes.Equal(b.name(b.entries[last]), name) {
		b.entries = append(b.entries, entry{name: len(b.buffer), data: len(b.buffer) + len(name)})
		b.buffer = append(b.buffer, name...)
	}
	b.buffer = append(b.buffer, data...)
	b.entries[len(b.entries)-1].end = len(b.buffer)
	if len(b.buffer)+entrySize*len(b.entries) < b.Memory {
		return nil
	}
	return b.spill()
}

// Drain passes all data to take, by name and then in the order of adding. One
// name may come many times in a row, but the data of one Add is never cut.
// The bytes are valid only during the call.
func (b *Buffer) Drain(take func(name, data []byte) error) error {
	if b.scratch != nil {
		if err := b.spill(); err != nil {
			return err
		}
		b.buffer, b.entries = nil, nil
		return b.mergeAll(take)
	}
	b.sort()
	for _, e := range b.entries {
		if err := take(b.name(e), b.buffer[e.data:e.end]); err != nil {
			return err
		}
	}
	return nil
}

// Close frees the scratch file.
func (b *Buffer) Close() error {
	if b.scratch == nil {
		return nil
	}
	return b.scratch.Close()
}

func (b *Buffer) name(e entry) []byte { return b.buffer[e.name:e.data] }

func (b *Buffer) sort() {
	slices.SortFunc(b.entries, func(x, y entry) int {
		return cmp.Or(bytes.Compare(b.name(x), b.name(y)), x.end-y.end, x.data-y.data)
	})
}

func (b *Buffer) spill() error {
	if b.scratch == nil {
		scratch, err := b.NewScratch()
		if err != nil {
			return err
		}
		b.scratch, b.out = scratch, bufio.NewWriterSize(scratch, 4*bufferSize)
	}
	b.sort()
	start := b.size
	for rest := b.entries; len(rest) > 0; {
		name, count, length := b.name(rest[0]), 0, 0
		for ; count < len(rest) && bytes.Equal(b.name(rest[count]), name); count++ {
			length += rest[count].end - rest[count].data
		}
		b.beginSegment(name, length)
		for _, e := range rest[:count] {
			b.write(b.buffer[e.data:e.end])
		}
		rest = rest[count:]
	}
	b.buffer, b.entries, b.runs = b.buffer[:0], b.entries[:0], append(b.runs, run{start, b.size})
	return b.out.Flush()
}

func (b *Buffer) beginSegment(name []byte, length int) {
	b.write(binary.AppendUvarint(binary.AppendUvarint(b.out.AvailableBuffer(), uint64(len(name))), uint64(length)))
	b.write(name)
}

// write leaves its error to the next Flush.
func (b *Buffer) write(data []byte) {
	_, _ = b.out.Write(data)
	b.size += int64(len(data))
}
