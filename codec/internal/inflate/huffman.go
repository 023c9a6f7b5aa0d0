package inflate

import "math/bits"

const (
	maxCodeLength = 15
	quickBits     = 10

	// The symbols of a block's main code are 256 bytes, the end, and lengths.
	endSymbol        = 256
	mainSymbols      = 286
	distanceSymbols  = 30
	mostCodedSymbols = 288 // the fixed codes have two more, which mean nothing
)

// An entry is all that decoding needs to know of a symbol. From its low end:
// a byte with the bits that its code and its extra bits take together, a byte
// with the code's length under the kind, and the least value that it stands for.
// The zero entry stands for no symbol.
type entry uint32

const (
	literal entry = 0x2000 << iota // a byte of text, or a symbol of the header
	match                          // a length or a distance
	end
)

func newEntry(kind entry, base, extraBits int) entry { return entry(base<<16|extraBits) | kind }

func (e entry) withLength(length int) entry { return e + entry(length<<8|length) }

func (e entry) size() uint { return uint(e & 63) }

func (e entry) base() int { return int(e >> 16) }

// value adds the extra bits to the base. next starts with the symbol's code.
func (e entry) value(next uint64) int {
	return e.base() + int(next&(1<<e.size()-1)>>(e>>8&31))
}

func headerEntry(symbol int) entry { return newEntry(literal, symbol, 0) }

func mainEntry(symbol int) entry {
	switch rank := symbol - endSymbol - 1; {
	case symbol < endSymbol:
		return newEntry(literal, symbol, 0)
	case symbol == endSymbol:
		return end
	case symbol >= mainSymbols:
		return 0
	case symbol == mainSymbols-1:
		return newEntry(match, maxMatch, 0)
	case rank < 4:
		return newEntry(match, minMatch+rank, 0)
	default:
		extraBits := rank/4 - 1
		return newEntry(match, minMatch+(4+rank%4)<<extraBits, extraBits)
	}
}

func distanceEntry(symbol int) entry {
	switch {
	case symbol >= distanceSymbols:
		return 0
	case symbol < 2:
		return newEntry(match, 1+symbol, 0)
	}
	extraBits := symbol/2 - 1
	return newEntry(match, 1+(2+symbol%2)<<extraBits, extraBits)
}

// A code is a canonical Huffman code.
type code struct {
	quick [1 << quickBits]entry // the entries of short codes, by the next bits
	// By length: the first code, how many there are, and their place in sorted.
	first, count, place [maxCodeLength + 1]uint32
	sorted              [mostCodedSymbols]entry
}

// build reports whether the lengths make a prefix code. It must leave no bits
// without a meaning, unless it is empty or a single code of one bit.
func (c *code) build(lengths []uint8, entryOf func(symbol int) entry) bool {
	clear(c.count[:])
	for _, length := range lengths {
		if length > 0 {
			c.count[length]++
		}
	}
	for length := 1; length <= maxCodeLength; length++ {
		c.first[length] = (c.first[length-1] + c.count[length-1]) << 1
		c.place[length] = c.place[length-1] + c.count[length-1]
	}
	const whole = 1 << maxCodeLength
	if used := c.first[maxCodeLength] + c.count[maxCodeLength]; used != whole && used != 0 && (used != whole/2 || c.count[1] != 1) {
		return false
	}
	next := c.place
	for symbol, length := range lengths {
		if length > 0 {
			c.sorted[next[length]] = entryOf(symbol).withLength(int(length))
			next[length]++
		}
	}
	// A code ignores the bits above it, so the table doubles with each length.
	c.quick[0] = 0
	for length := 1; length <= quickBits; length++ {
		copy(c.quick[1<<(length-1):], c.quick[:1<<(length-1)])
		for rank, e := range c.sorted[c.place[length]:][:c.count[length]] {
			c.quick[bits.Reverse16(uint16(c.first[length])+uint16(rank))>>(16-length)] = e
		}
	}
	return true
}

// short returns the entry of the code that starts next, or 0 if that is not short.
func (c *code) short(next uint64) entry { return c.quick[next%(1<<quickBits)] }

// long returns the entry of the code that starts next, or 0 if that is not long.
func (c *code) long(next uint64) entry {
	reversed := uint32(bits.Reverse16(uint16(next)))
	for length := quickBits + 1; length <= maxCodeLength; length++ {
		if rank := reversed>>(16-length) - c.first[length]; rank < c.count[length] {
			return c.sorted[c.place[length]+rank]
		}
	}
	return 0
}
