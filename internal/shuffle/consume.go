package shuffle

import "golang.org/x/sys/unix"

// hugePage is the unit in which the memory of runs is given back.
const hugePage = 2 << 20

// A Consumer gives back the memory of runs as their last reader passes over it. The
// system then uses those pages for the reader's output, where fresh ones may cost ten times as much.
type Consumer struct {
	segments []segment
	freed    []int64 // up to where, for each
}

// NewConsumer returns nil if no run has enough of the partition in memory.
func NewConsumer(runs []*Run, partition int) *Consumer {
	segments, _ := findSegments(runs, partition) // the merge meets any error itself
	var c Consumer
	for _, s := range segments {
		if s.reader == nil && s.seekSize > 0 && s.size >= 2*hugePage {
			c.segments, c.freed = append(c.segments, s), append(c.freed, s.start)
		}
	}
	if c.segments == nil {
		return nil
	}
	return &c
}

// FreeBelow frees what only a merge of keys below a bound would read. No such merge may be under way, or come later.
func (c *Consumer) FreeBelow(bound []byte) {
	for i := range c.segments {
		s := &c.segments[i]
		reading := cursor{medium: s.medium}
		needed, _, _ := reading.stretches(s, Range{From: bound})
		passed := s.data[c.freed[i]:needed]
		before := -(s.dataOffset + int(c.freed[i])) & (hugePage - 1)
		if size := (len(passed) - before) &^ (hugePage - 1); size > 0 {
			_ = unix.Madvise(passed[before:][:size], unix.MADV_DONTNEED) // or the store frees it later
			c.freed[i] += int64(before + size)
		}
	}
}
