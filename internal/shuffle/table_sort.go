package shuffle

import "math/bits"

// A keyCode numbers short keys in their order, by the rank of each byte among those that
// occur in its column. Text uses few of a byte's values, so a radix sort of these numbers
// takes half the passes, and the 56 bits of an entry tell most keys apart.
type keyCode struct {
	hi, lo  columns
	covered int // how many bytes of a slot's words count
}

// columns has a number for each value of each byte of a word. The spare ones keep columns out of each other's cache sets.
type columns [8][256 + 24]uint64

func (c *columns) mark(word uint64) {
	c[0][word>>56], c[1][byte(word>>48)], c[2][byte(word>>40)], c[3][byte(word>>32)] = 1, 1, 1, 1
	c[4][byte(word>>24)], c[5][byte(word>>16)], c[6][byte(word>>8)], c[7][byte(word)] = 1, 1, 1, 1
}

func (c *columns) sum(word uint64) uint64 {
	return c[0][word>>56] + c[1][byte(word>>48)] + c[2][byte(word>>40)] + c[3][byte(word>>32)] +
		c[4][byte(word>>24)] + c[5][byte(word>>16)] + c[6][byte(word>>8)] + c[7][byte(word)]
}

func (k *keyCode) column(i int) []uint64 { return [...]*columns{&k.hi, &k.lo}[i/8][i%8][:] }

// weigh turns the marks into what each byte adds to a number below limit.
func (k *keyCode) weigh(limit uint64) {
	var sizes [16]uint64
	for i := range sizes {
		for _, mark := range k.column(i) {
			sizes[i] += mark
		}
	}
	for k.covered = 0; k.covered < len(sizes) && sizes[k.covered] <= limit; k.covered++ {
		limit /= sizes[k.covered]
	}
	weight := uint64(1)
	for i := len(sizes) - 1; i >= 0; i-- {
		column, below := k.column(i), uint64(0)
		if i >= k.covered {
			clear(column)
			continue
		}
		for b, mark := range column {
			column[b], below = below, below+mark*weight
		}
		weight = below
	}
}

// sortSlots lists the slots that hold a short key and a value, by partition, key and arrival.
// An entry's offset is its slot's number, and ends are those of each partition's entries.
func (t *Table[V, A]) sortSlots() (entries []entry, ends []uint32) {
	if t.code == nil {
		t.code = new(keyCode)
	}
	code, slots, spec := t.code, t.slots, &t.out.spec
	*code = keyCode{}
	count := 0
	for i := 1; i < len(slots); i++ {
		if s := &slots[i]; byte(s.lo) <= lengthMask {
			code.hi.mark(s.hi)
			code.lo.mark(s.lo)
			count++
		}
	}
	if count == 0 {
		return nil, nil
	}
	codeBits := 8*prefixBytes - bits.Len(uint(spec.Partitions-1))
	code.weigh(1 << codeBits)

	both := view[entry](t.out.lane.sorting, 2*count)
	entries, ends = both[:0], make([]uint32, spec.Partitions)
	for i := 1; i < len(slots); i++ {
		if s := &slots[i]; byte(s.lo) <= lengthMask {
			number := code.hi.sum(s.hi) + code.lo.sum(s.lo)
			if spec.Partition != nil {
				partition := spec.Partition(shortKey(&t.key, s.hi, s.lo))
				number |= uint64(partition) << codeBits
				ends[partition]++
			}
			entries = append(entries, entry{prefix: number << 8, offset: uint32(i)})
		}
	}
	if spec.Partition == nil {
		ends[0] = uint32(count)
	}
	for i := 1; i < len(ends); i++ {
		ends[i] += ends[i-1]
	}
	t.sortFrom(entries, both[count:], code.covered)
	return entries, ends
}

// sortFrom sorts entries whose prefixes stand for so many bytes of their slots' words. To the sorter
// each prefix is a whole key, so it reads no data, and marks those that tie as repeated.
func (t *Table[V, A]) sortFrom(entries, spare []entry, covered int) {
	t.out.lane.sorter.sort(t.out.lane.hashing, entries, spare)
	for start, end := 0, 1; covered < 16 && end < len(entries); start, end = end, end+1 {
		for end < len(entries) && entries[end].length == repeated {
			end++
		}
		if tied, shift := entries[start:end], 8*uint(covered); len(tied) > 1 {
			for i, e := range tied {
				s := &t.slots[e.offset]
				tied[i] = entry{prefix: (s.hi<<shift | s.lo>>(64-shift) | s.lo<<(shift-64)) &^ 0xff, offset: e.offset}
			}
			t.sortFrom(tied, spare, covered+prefixBytes)
		}
	}
}
