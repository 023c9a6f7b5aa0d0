package shuffle

import (
	"encoding/binary"
	"slices"
)

const (
	// A larger buffer would make fewer runs, but leave the processor's cache.
	maxBuffer = 32 << 20
	// A buffered record is its partition and the lengths of its key and value, then both.
	// The bits above the partition say how often it is repeated.
	bufferedHeader = 12
	partitionBits  = 17
	partitionMask  = 1<<partitionBits - 1
	maxTimes       = 1 << (32 - partitionBits)
	// Sorting needs two entries for a record.
	bufferedOverhead = bufferedHeader + 2*entrySize
	// Prefixes are loaded as whole words, and entries are aligned.
	bufferPadding = 2 * entrySize
)

// A buffer holds records in the order of their arrival. Its entries are made
// when it is sorted and follow the records, so it uses only the front of its region.
type buffer struct {
	region  []byte
	used    int
	records int
	repeats int // of the records, after their first time
	room    int // one record may always pass it, up to the region's size
}

func (b *buffer) reset() {
	b.used, b.records, b.repeats = 0, 0, 0
	b.room = min(len(b.region), maxBuffer) - bufferPadding
}

func (b *buffer) add(partition int, key, value []byte, times int) {
	size := bufferedHeader + len(key) + len(value)
	record := b.region[b.used : b.used+size]
	binary.LittleEndian.PutUint32(record[:4], uint32(partition|(times-1)<<partitionBits))
	binary.LittleEndian.PutUint32(record[4:8], uint32(len(key)))
	binary.LittleEndian.PutUint32(record[8:12], uint32(len(value)))
	copy(record[bufferedHeader:], key)
	copy(record[bufferedHeader+len(key):], value)
	b.used += size
	b.room -= size + 2*entrySize
	b.records++
	b.repeats += times - 1
}

// A sortedBuffer lists a buffer's records by partition, then key, then arrival.
type sortedBuffer struct {
	data        []byte
	entries     []entry
	ends        []uint32 // of each partition's entries
	typicalSize int      // of what is worth prefetching of a record
}

// sort orders the buffer's records. It reuses the memory of into.
func (b *buffer) sort(s *sorter, partitions int, into *sortedBuffer) {
	free := b.region[(b.used+bufferPadding)&^(entrySize-1):]
	both := view[entry](free, 2*b.records)
	entries, spare := both[:b.records], both[b.records:]
	data, ends := b.region, slices.Grow(into.ends[:0], partitions)[:partitions]
	if partitions == 1 {
		b.list(entries, nil)
		ends[0] = uint32(len(entries))
	} else {
		clear(ends)
		b.list(spare, ends)
		countsToStarts(ends)
		for _, e := range spare {
			next := &ends[binary.LittleEndian.Uint32(data[e.offset-bufferedHeader:])&partitionMask]
			entries[*next] = e
			*next++
		}
	}
	var start uint32
	for _, end := range ends {
		if end-start > 1 {
			s.sort(data, entries[start:end], spare)
		}
		start = end
	}
	*into = sortedBuffer{data: data, entries: entries, ends: ends, typicalSize: min(b.used/b.records, 256)}
}

// list makes the records' entries, and counts those of each partition if asked.
func (b *buffer) list(entries []entry, counts []uint32) {
	data, offset := b.region, uint32(0)
	for i := range entries {
		header := data[offset:][:bufferedHeader]
		// Each header tells where the next is, so the processor cannot load them early by itself.
		prefetch(&data[min(int(offset)+2048, len(data)-1)], 128)
		if counts != nil {
			counts[binary.LittleEndian.Uint32(header)&partitionMask]++
		}
		length := binary.LittleEndian.Uint32(header[4:])
		offset += bufferedHeader
		entries[i] = entry{prefixOf(data, offset, length), offset, length}
		offset += length + binary.LittleEndian.Uint32(header[8:])
	}
}

func (b *sortedBuffer) record(e entry) (key, value []byte, sameKey bool) {
	keyEnd := e.offset + e.length&^repeated
	end := keyEnd + binary.LittleEndian.Uint32(b.data[e.offset-4:])
	return b.data[e.offset:keyEnd], b.data[keyEnd:end], e.length&repeated != 0
}

func (b *sortedBuffer) repeats(e entry) int {
	return int(binary.LittleEndian.Uint32(b.data[e.offset-bufferedHeader:]) >> partitionBits)
}

// writeTo writes the records as one run.
func (b *sortedBuffer) writeTo(w *runWriter) {
	i := 0
	for partition, end := range b.ends {
		if i == int(end) {
			continue
		}
		for ; i < int(end); i++ {
			b.lookAhead(i)
			e := b.entries[i]
			header := b.data[e.offset-bufferedHeader:][:bufferedHeader]
			keySize, valueSize := int(e.length&^repeated), int(binary.LittleEndian.Uint32(header[8:]))
			record := b.data[e.offset:][:keySize+valueSize]
			w.addJoined(record, keySize, e.length&repeated != 0)
			if repeats := b.repeats(e); repeats > 0 {
				w.repeat(record[keySize:], repeats)
				w.omit(keySize, repeats)
			}
		}
		w.endPartition(partition)
	}
}

// lookAhead prefetches a record that is needed soon after the i-th.
func (b *sortedBuffer) lookAhead(i int) {
	if i += 16; i < len(b.entries) {
		prefetch(&b.data[b.entries[i].offset-bufferedHeader], b.typicalSize)
	}
}
