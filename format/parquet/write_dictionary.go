package parquet

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"slices"
)

const (
	maxDictionaryValues = 32 << 10
	maxDictionaryBytes  = 768 << 10
)

// A dictionaryBuilder numbers a chunk's distinct values, in the order that they come.
type dictionaryBuilder struct {
	values []byte   // in the PLAIN encoding
	bounds []uint32 // where each starts in values, and the last ends
	slots  []uint16 // a hash table of numbers plus one
	limit  int
	seed   maphash.Seed
}

// reset makes room for up to limit values.
func (d *dictionaryBuilder) reset(limit int) {
	d.limit, d.values, d.bounds = min(limit, maxDictionaryValues), d.values[:0], append(d.bounds[:0], 0)
	size := 4 << bits.Len(uint(d.limit))
	d.slots = slices.Grow(d.slots[:0], size)[:size]
	clear(d.slots)
}

func (d *dictionaryBuilder) count() int { return len(d.bounds) - 1 }

// appendNumbers appends the number of each value. It fails if one is new and does not fit.
func (d *dictionaryBuilder) appendNumbers(numbers []int32, values []byte, width int) (_ []int32, ok bool) {
	for len(values) > 0 {
		_, rest := cutValue(values, width)
		value := values[:len(values)-len(rest)]
		slot := d.find(value)
		if *slot == 0 {
			if d.count() == d.limit || len(d.values)+len(value) > maxDictionaryBytes {
				return numbers, false
			}
			d.values = append(d.values, value...)
			d.bounds = append(d.bounds, uint32(len(d.values)))
			*slot = uint16(d.count())
		}
		numbers, values = append(numbers, int32(*slot)-1), rest
	}
	return numbers, true
}

// find returns the slot that has value, or else the free one for it.
func (d *dictionaryBuilder) find(value []byte) *uint16 {
	for hash := maphash.Bytes(d.seed, value); ; hash++ {
		slot := &d.slots[hash&uint64(len(d.slots)-1)]
		if *slot == 0 || bytes.Equal(value, d.values[d.bounds[*slot-1]:d.bounds[*slot]]) {
			return slot
		}
	}
}
