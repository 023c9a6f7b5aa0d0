package parquet

import (
	"encoding/binary"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/format"
	"golang.org/x/sync/errgroup"

	"example.com/tuskless/input"
)

const (
	// usualPage is a little over the size at which most writers end a page.
	usualPage = 1<<20 + 128<<10
	// columnCost is for a column's state, and entryCost for an entry of its batch.
	columnCost, entryCost = 2 << 10, 96
	// headerRead is enough for a page's header, unless that has long statistics.
	headerRead = 1 << 10
)

// A budget counts what a reader holds for pages.
type budget struct{ used, limit int64 }

// resize returns a slice of n elements and some padding, which starts with s[:keep].
func resize[T byte | uint32](b *budget, s []T, keep, n int) ([]T, error) {
	if n+padding <= cap(s) {
		return s[:n], nil
	}
	size, room := int64(binary.Size(T(0))), withHeadroom(int64(n))
	if b.used += size * (room - int64(cap(s))); b.used > b.limit {
		return nil, fmt.Errorf("%w: a page of %d bytes does not fit in memory beside those of the other columns: raise --memory, or read fewer fields",
			input.ErrRecordTooLarge, size*int64(n-keep))
	}
	return append(make([]T, 0, room), s[:keep]...)[:n], nil
}

// withHeadroom lets a buffer serve the next pages too, which are often a little larger.
func withHeadroom(size int64) int64 { return size + size/16 + padding }

// batchSize returns how many entries each of so many columns decodes at once.
func batchSize(columns int) int { return min(max(64*maxBatch/max(columns, 1), 8), maxBatch) }

// fetchBuffer returns the size of the buffer for the chunks that lie in so many bytes of a file.
func fetchBuffer(span int64) int64 { return min(span, fetchSize) }

// A pageNeed is the memory that one column takes.
type pageNeed struct {
	plain  int64 // for its dictionary and a page
	stored int64 // for one of those, while it is decompressed
}

// readerMemory returns what a reader needs, given each selected column's largest chunk.
func readerMemory(file io.ReaderAt, size int64, largest []chunkPages) (int64, error) {
	const maxProbes = 8
	needs := make([]pageNeed, len(largest))
	var probes errgroup.Group
	probes.SetLimit(maxProbes)
	for i, chunk := range largest {
		if needs[i] = wholeChunk(chunk); chunk.PlainSize > 2*usualPage {
			probes.Go(func() (err error) {
				needs[i], err = probe(file, chunk)
				return err
			})
		}
	}
	if err := probes.Wait(); err != nil {
		return 0, err
	}
	var held, passing, stored int64
	for _, chunk := range largest {
		stored += chunk.Size
	}
	for i, need := range needs {
		held += withHeadroom(need.plain) + columnCost + entryCost*int64(batchSize(len(needs)))
		if stored <= fetchSize { // chunks are fetched whole
			need.stored = 0
		}
		passing = max(passing, withHeadroom(need.stored)+codecMemory(largest[i].Codec, need.plain))
	}
	return fetchBuffer(size) + held + passing, nil
}

// wholeChunk is the need of a chunk that may be one page, or nearly all dictionary.
func wholeChunk(chunk chunkPages) pageNeed {
	need := pageNeed{chunk.PlainSize, chunk.Size}
	if chunk.Type == format.ByteArray && chunk.start() < chunk.DataOffset {
		need.plain += min(chunk.PlainSize/2, 4*chunk.Entries) // for where the dictionary's values start
	}
	return need
}

// probe judges a large chunk by its first pages, since the footer does not tell whether
// it has one page or thousands. A later page that is far larger must fit in the room for a record.
func probe(file io.ReaderAt, chunk chunkPages) (need pageNeed, err error) {
	w := window{file: file, offset: chunk.start(), end: chunk.start() + chunk.Size, buffer: make([]byte, headerRead)}
	metadata := newMetadataReader()
	var h pageHeader
	offset := w.offset
	var dictionary int64
	if err = h.read(metadata, &w, chunk); err == nil && h.Type == format.DictionaryPage {
		if dictionary, need.stored = int64(h.PlainSize), int64(h.Size); chunk.Type == format.ByteArray {
			need.plain = min(dictionary, 4*max(0, int64(h.Dictionary.Count)))
		}
		w.skip(int64(h.Size))
		offset = w.offset
		err = h.read(metadata, &w, chunk)
	}
	if err != nil {
		return need, fmt.Errorf("page at byte %d: %w", offset, err)
	}
	// Once a dictionary is full, its writer goes on with plain pages of about its size.
	first := int64(h.PlainSize)
	page := min(max(max(first, dictionary)*5/4, usualPage), max(chunk.PlainSize-dictionary, first))
	need.plain += dictionary + page
	need.stored = min(max(max(int64(h.Size), need.stored)*5/4, usualPage), chunk.Size)
	return need, nil
}
