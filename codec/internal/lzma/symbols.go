package lzma

import "math/bits"

const (
	// A state stands for the kinds of the last few symbols. From afterMatch on, the last was no literal.
	states, afterMatch = 12, 7
	mostPlaces         = 16 // that a position's low bits tell apart
	minMatch           = 2
	// A distance starts with a slot, which has its top two bits. From farSlot on, its middle bits are plain.
	firstLongSlot, farSlot = 4, 14
	alignBits              = 4
)

type literalChances [3 << 8]chance

type lengthChances struct {
	beyond        [2]chance
	short, medium [mostPlaces][8]chance
	long          [256]chance
}

// A model is all that the symbols so far have taught.
type model struct {
	contextBits, literalPlaces, places uint // places are masks

	state  uint8
	recent [4]uint32 // distances, less one
	owed   int       // bytes of a match that did not fit

	isMatch, isLong [states][mostPlaces]chance
	isRecent        [states][4]chance // whether it is one of them, and whether it is beyond each
	fresh, repeated lengthChances
	slots           [4][64]chance
	nearBits        [farSlot][32]chance
	align           [1 << alignBits]chance
	literals        [16]literalChances
}

func (m *model) setProperties(properties byte) (valid bool) {
	contextBits, literalPlaceBits, placeBits := uint(properties%9), uint(properties/9%5), properties/45
	m.contextBits, m.literalPlaces, m.places = contextBits, 1<<literalPlaceBits-1, 1<<placeBits-1
	return contextBits+literalPlaceBits <= 4 && placeBits <= 4
}

func (m *model) forget() {
	m.state, m.recent, m.owed = 0, [4]uint32{}, 0
	level(m.align[:])
	for _, l := range [...]*lengthChances{&m.fresh, &m.repeated} {
		level(l.beyond[:], l.long[:])
	}
	for i := range mostPlaces { // no list is longer
		level(m.isMatch[i%states][:], m.isLong[i%states][:], m.isRecent[i%states][:], m.slots[i%4][:], m.nearBits[i%farSlot][:], m.literals[i][:],
			m.fresh.short[i][:], m.fresh.medium[i][:], m.repeated.short[i][:], m.repeated.medium[i][:])
	}
}

func level(lists ...[]chance) {
	for _, list := range lists {
		for i := range list {
			list[i] = even
		}
	}
}

// nextState has, for each state, the one after a literal, a match, a repeated match and one repeated byte.
var nextState = [states][4]uint8{
	{0, 7, 8, 9}, {0, 7, 8, 9}, {0, 7, 8, 9}, {0, 7, 8, 9}, {1, 7, 8, 9}, {2, 7, 8, 9}, {3, 7, 8, 9},
	{4, 10, 11, 11}, {5, 10, 11, 11}, {6, 10, 11, 11}, {4, 10, 11, 11}, {5, 10, 11, 11},
}

// decodeSymbols fills the window up to end.
func (r *Reader) decodeSymbols(end int) error {
	c, in, at := r.coder, &r.coded, r.decoded
	if r.owed > 0 {
		at = r.copyMatch(at, end, r.owed)
	}
	for at < end {
		place, state := uint(at)&r.places%mostPlaces, r.state
		var yes bool
		if c, yes = c.refill(in).decide(&r.isMatch[state][place]); !yes {
			var last byte
			if at > 0 || r.wrapped {
				last = r.window[r.behind(at, 0)]
			}
			var literal uint32
			if chances := &r.literals[(uint(at)&r.literalPlaces<<8|uint(last))<<(r.contextBits%8)>>8%16]; state < afterMatch {
				c, literal = c.number(in, chances[:256])
			} else {
				c, literal = c.unmatched(in, chances, uint32(r.window[r.behind(at, r.recent[0])]))
			}
			r.window[at], r.state = byte(literal), nextState[state][0]
			at++
			continue
		}
		var length uint32
		if c, yes = c.refill(in).decide(&r.isRecent[state][0]); yes {
			c, length = r.repeatedMatch(c, in, place)
		} else {
			c, length = r.fresh.read(c, in, place)
			r.state, r.recent[1], r.recent[2], r.recent[3] = nextState[state][1], r.recent[0], r.recent[1], r.recent[2]
			c, r.recent[0] = r.distance(c, in, length)
		}
		if distance := int(r.recent[0]); distance >= at && (!r.wrapped || distance >= len(r.window)) {
			return errDistance
		}
		at = r.copyMatch(at, end, int(length))
	}
	r.coder, r.decoded = c, at
	return nil
}

// repeatedMatch moves a recent distance to the front, and returns the length.
func (m *model) repeatedMatch(c coder, in *input, place uint) (coder, uint32) {
	state, which := m.state, 0
	for yes := true; yes && which < 3; {
		if c, yes = c.refill(in).decide(&m.isRecent[state][which+1]); yes {
			which++
			m.recent[0], m.recent[which] = m.recent[which], m.recent[0]
		}
	}
	if which == 0 {
		var long bool
		if c, long = c.refill(in).decide(&m.isLong[state][place]); !long {
			m.state = nextState[state][3]
			return c, 1
		}
	}
	m.state = nextState[state][2]
	return m.repeated.read(c, in, place)
}

func (l *lengthChances) read(c coder, in *input, place uint) (_ coder, length uint32) {
	chances, least := l.short[place][:], uint32(minMatch)
	var yes bool
	if c, yes = c.refill(in).decide(&l.beyond[0]); yes {
		chances, least = l.medium[place][:], minMatch+8
		if c, yes = c.refill(in).decide(&l.beyond[1]); yes {
			chances, least = l.long[:], minMatch+16
		}
	}
	c, length = c.number(in, chances)
	return c, least + length
}

func (m *model) distance(c coder, in *input, length uint32) (coder, uint32) {
	c, slot := c.number(in, m.slots[min(length-minMatch, 3)][:])
	if slot < firstLongSlot {
		return c, slot
	}
	var middle, low uint32
	extra := slot/2 - 1
	chances, lowBits := m.align[:], uint32(alignBits)
	if slot < farSlot {
		chances, lowBits = m.nearBits[slot][:1<<extra], extra
	} else {
		c, middle = c.plain(in, extra-alignBits)
	}
	c, low = c.number(in, chances) // which come lowest first
	return c, (2|slot&1)<<(extra%32) | middle<<alignBits | uint32(bits.Reverse8(uint8(low<<((8-lowBits)%8))))
}

// behind returns the place in the window that a distance leads to.
func (r *Reader) behind(at int, distance uint32) int {
	if at -= int(distance) + 1; at < 0 {
		return at + len(r.window)
	}
	return at
}

// copyMatch repeats text from the latest distance, as far as end, and returns where it got to.
func (r *Reader) copyMatch(at, end, length int) int {
	stop, from := min(at+length, end), r.behind(at, r.recent[0])
	r.owed = at + length - stop
	if from >= at { // before the ring wrapped
		at += copy(r.window[at:stop], r.window[from:])
		from = 0
	}
	for at < stop {
		at += copy(r.window[at:stop], r.window[from:at])
	}
	return at
}
