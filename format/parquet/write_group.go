package parquet

import (
	"encoding/binary"
	"slices"
)

// These sizes count unencoded bytes. They decide where pages and row groups end, so
// they must not depend on the job's memory.
const (
	groupRows  = 128 << 10
	groupBytes = 64 << 20
	// A stripe ends after stripeBytes, or in a wide table after segmentBytes for each column.
	stripeBytes  = 256 << 10
	segmentBytes = 128
	pageBytes    = 384 << 10
)

// entries are a column's part of some whole rows. An entry is a value or a null.
type entries struct {
	count int
	// values are in the PLAIN encoding, except that a boolean takes a byte.
	values []byte
	// The levels have a byte for each entry, unless the column's highest is 0.
	repetitions, definitions []byte
}

func (e *entries) size() int { return len(e.values) + len(e.repetitions) + len(e.definitions) }

func (e *entries) clear() {
	*e = entries{0, e.values[:0], e.repetitions[:0], e.definitions[:0]}
}

// A pendingGroup holds the rows of the next row group. The newest are in the columns,
// and move from there to the spool as a stripe. A stripe has a segment for each column:
//
//	values | repetitions | definitions | count of entries | size of the next segment
type pendingGroup struct {
	columns  []*outputColumn
	spool    spool
	rows     int64
	buffered int // bytes in the columns
	// segments has the place of the current column's segment in each stripe, and
	// following that of the next column's, once the current column has been read.
	segments, following []segment
	trailer             [segmentTrailer]byte
}

type segment struct {
	offset int64
	size   int
}

const segmentTrailer = 2 * 8

// addRow counts a row that has added size bytes to the columns.
func (g *pendingGroup) addRow(size int) error {
	g.rows++
	if g.buffered += size; g.buffered < max(stripeBytes, segmentBytes*len(g.columns)) {
		return nil
	}
	return g.endStripe()
}

func (g *pendingGroup) full() bool { return g.rows == groupRows || g.spool.size >= groupBytes }

func (g *pendingGroup) endStripe() error {
	if g.buffered == 0 {
		return nil
	}
	g.buffered = 0
	for _, c := range g.columns {
		c.fillDefinitions()
	}
	g.segments = append(g.segments, segment{g.spool.size, g.columns[0].size() + segmentTrailer})
	for i, c := range g.columns {
		next := g.columns[min(i+1, len(g.columns)-1)]
		binary.LittleEndian.PutUint64(g.trailer[:], uint64(c.count))
		binary.LittleEndian.PutUint64(g.trailer[8:], uint64(next.size()+segmentTrailer))
		for _, part := range [...][]byte{c.values, c.repetitions, c.definitions, g.trailer[:]} {
			if _, err := g.spool.Write(part); err != nil {
				return err
			}
		}
		c.entries = entries{0, emptied(c.values), emptied(c.repetitions), emptied(c.definitions)}
	}
	return nil
}

// emptied keeps a buffer only if it was well used. Otherwise each column would keep
// room for the most that it ever held.
func emptied(buffer []byte) []byte {
	if cap(buffer) > 2*len(buffer)+segmentBytes || len(buffer) > 2*stripeBytes {
		return nil
	}
	return buffer[:0]
}

// eachPage reads the current column, c, into page, a page at a time, until use returns false.
func (g *pendingGroup) eachPage(c *outputColumn, page *entries, use func() bool) error {
	page.clear()
	g.following = g.following[:0]
	for i, s := range g.segments {
		next, err := g.readSegment(s, c, page)
		if err != nil {
			return err
		}
		g.following = append(g.following, next)
		if i+1 == len(g.segments) || page.size()+g.segments[i+1].size > pageBytes {
			if !use() {
				break
			}
			page.clear()
		}
	}
	return nil
}

func (g *pendingGroup) readSegment(s segment, c *outputColumn, page *entries) (next segment, err error) {
	start := len(page.values)
	data := slices.Grow(page.values, s.size)[:start+s.size]
	if _, err := g.spool.ReadAt(data[start:], s.offset); err != nil {
		return next, err
	}
	cut := func(n int) (end []byte) {
		data, end = data[:len(data)-n], data[len(data)-n:]
		return end
	}
	next = segment{s.offset + int64(s.size), int(binary.LittleEndian.Uint64(cut(8)))}
	count := int(binary.LittleEndian.Uint64(cut(8)))
	if c.definition > 0 {
		page.definitions = append(page.definitions, cut(count)...)
	}
	if c.repetition > 0 {
		page.repetitions = append(page.repetitions, cut(count)...)
	}
	page.values, page.count = data, page.count+count
	return next, nil
}

// nextColumn moves on from a column that has been read to its end.
func (g *pendingGroup) nextColumn() { g.segments, g.following = g.following, g.segments }

func (g *pendingGroup) reset() error {
	g.rows, g.segments = 0, g.segments[:0]
	return g.spool.reset()
}
