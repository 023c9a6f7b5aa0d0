// Package shuffle carries records from mappers to reducers within a memory
// budget. It deals in bytes: keys sort with [bytes.Compare], and equal keys keep
// the order in which they were added.
//
// Each thread owns a [Lane]. A map task adds records to a [Collector], perhaps
// through a combining [Table], and gets sorted [Run]s. A reduce task narrows the
// runs of its partition to as many as fit, and merges them into a [Stream].
package shuffle

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"

	"example.com/tuskless/storage"
)

const (
	minMemory = 64 << 10
	// Each region's first bytes stay in small pages, so that a small job stays small.
	smallPages = 2 << 20
	// headroom is what a lane leaves unused, so that a small budget also covers the
	// program's code and the buffers that large records pass through.
	headroom = 8 << 20
)

// A Lane is one thread's share of memory and its one scratch file. One goroutine
// uses it at a time, for one Collector or one Stream. Its finished Runs may be
// read by any lane at once.
type Lane struct {
	memory    int64
	maxRecord int
	blockSize int

	// The regions of one mapping, which lies outside Go's heap and is resident only where used.
	mapping []byte
	work    []byte // sorting and hashing together, which the reduce side reads into
	sorting []byte
	hashing []byte
	writing []byte // what is on its way to the scratch file
	kept    []byte // finished runs; its capacity is the region

	newScratch func() (storage.Scratch, error)
	scratch    *scratchFile

	latest *Collector // the only one whose runs can be taken back
	sorter sorter
	writer runWriter
	tree   loserTree
}

// NewLane returns a lane that stays within memory bytes, at least 64 KiB, apart
// from some dozens of bytes for each run and partition. It maps memory and calls
// newScratch only when it needs to.
func NewLane(memory int64, newScratch func() (storage.Scratch, error)) *Lane {
	memory = max(memory, minMemory)
	return &Lane{
		memory:     memory,
		maxRecord:  MaxRecord(memory),
		blockSize:  int(min(memory/64, 16<<10)),
		newScratch: newScratch,
	}
}

// MaxRecord returns the largest len(key)+len(value) that a lane accepts. A merge
// must hold two such records, each also compressed, and a copy of a key.
func MaxRecord(laneMemory int64) int {
	return int(min(max(laneMemory, minMemory)/12, 1<<30))
}

// A TooLargeError reports a record above [MaxRecord].
type TooLargeError struct{ Size, Limit int }

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("a record of %d bytes is above the limit of %d bytes", e.Size, e.Limit)
}

// Close frees the lane's memory and scratch file. Nothing may use its runs, or
// keys and values from them, afterwards.
func (l *Lane) Close() error {
	err := l.closeScratch()
	if l.mapping != nil {
		_ = unix.Madvise(l.mapping, unix.MADV_DONTNEED) // lanes can do this side by side, and unmap only in turn
		err = errors.Join(err, unix.Munmap(l.mapping))
	}
	*l = *NewLane(l.memory, l.newScratch)
	return err
}

// maxBlock returns the size of a block that holds the largest record.
func (l *Lane) maxBlock() int { return l.maxRecord + blockSlack }

// heapShare returns what the lane leaves unmapped for its parts on Go's heap.
func (l *Lane) heapShare() int { return int(l.memory / 16) }

// reserve maps the lane's memory, once.
func (l *Lane) reserve() error {
	if l.mapping != nil {
		return nil
	}
	align := 64
	if l.memory >= 4*smallPages {
		align = 64 << 10 // any page size divides it, as advice requires
	}
	eighth := int(min(l.memory/8, 3<<29)) &^ (align - 1)
	writing := (l.maxBlock() + align - 1) &^ (align - 1)
	size := int(l.memory) - l.heapShare()
	mapping, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	if err != nil {
		return fmt.Errorf("reserve %d bytes of memory for sorting: %w", size, err)
	}
	l.mapping = mapping
	l.work = take(&mapping, 4*eighth)
	l.writing = take(&mapping, writing)
	l.kept = mapping[:0:max(len(mapping)-headroom, len(mapping)/16)]
	work := l.work
	l.sorting, l.hashing = take(&work, 2*eighth), work
	for _, region := range [][]byte{l.sorting[:eighth], l.sorting[eighth:], mapping} {
		if len(region) > smallPages {
			adviseHugePages(region[smallPages:])
		}
	}
	return nil
}

// take cuts n bytes off the front of a region.
func take(region *[]byte, n int) []byte {
	front := (*region)[:n:n]
	*region = (*region)[n:]
	return front
}

// A scratchFile knows its size, also after a write that failed half way.
type scratchFile struct {
	storage.Scratch
	size int64
}

func (f *scratchFile) Write(p []byte) (int, error) {
	n, err := f.Scratch.Write(p)
	f.size += int64(n)
	return n, err
}

// writeToScratch starts a run at the end of the scratch file.
func (l *Lane) writeToScratch() (*runWriter, error) {
	if l.scratch == nil {
		file, err := l.newScratch()
		if err != nil {
			return nil, err
		}
		l.scratch = &scratchFile{Scratch: file}
	}
	l.writer.start(l.writing, l.blockSize, l.scratch, l.scratch.size)
	return &l.writer, nil
}

func (l *Lane) closeScratch() error {
	if l.scratch == nil {
		return nil
	}
	file := l.scratch
	l.scratch = nil
	return file.Close()
}
