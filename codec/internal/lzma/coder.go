package lzma

// An input is a chunk's coded bytes. Any 16 bits are an index, so damage needs no check at each byte.
type input [1 << 16]byte

// A chance is that of a bit being 0, in 2048ths.
type chance uint16

const (
	chanceBits = 11
	even       = 1 << (chanceBits - 1)
	// Each bit moves its chance a 32nd of the way to certainty.
	inertia = 5
)

// A coder is the state of a range decoder. It is passed by value, so that it stays in registers.
type coder struct {
	span, code uint32
	at         int
}

// refill must come before each bit.
func (c coder) refill(in *input) coder {
	if c.span < 1<<24 {
		return coder{c.span << 8, c.code<<8 | uint32(in[uint16(c.at)]), c.at + 1}
	}
	return c
}

// decide reads a bit that the caller will branch on.
func (c coder) decide(p *chance) (coder, bool) {
	bound := c.span >> chanceBits * uint32(*p)
	if c.code < bound {
		*p += (2*even - *p) >> inertia
		return coder{bound, c.code, c.at}, false
	}
	*p -= *p >> inertia
	return coder{c.span - bound, c.code - bound, c.at}, true
}

// split reads a bit with no branch, since those of numbers are near to random. zero has all bits set if it is 0.
func (c coder) split(p uint32) (_ coder, zero uint32) {
	bound := c.span >> chanceBits * p
	zero = uint32((uint64(c.code) - uint64(bound)) >> 32)
	return coder{bound&zero | (c.span-bound)&^zero, c.code - bound&^zero, c.at}, zero
}

// moved is what decide makes of a chance.
func moved(p, zero uint32) chance {
	return chance(p - uint32(int32(p-zero&(2*even-(1<<inertia-1)))>>inertia))
}

// number reads bits, the highest first. chances is a binary tree, with its root at 1.
func (c coder) number(in *input, chances []chance) (coder, uint32) {
	node, p := uint32(1), uint32(chances[1])
	for {
		var zero uint32
		c, zero = c.refill(in).split(p)
		chances[node] = moved(p, zero)
		if node *= 2; int(node)+1 >= len(chances) {
			return c, node + 1 + zero - uint32(len(chances))
		}
		// Both children are fetched before the bit is known.
		p = uint32(chances[node])&zero | uint32(chances[node+1])&^zero
		node += 1 + zero
	}
}

// unmatched reads a byte that follows a match, whose bits tend to be those of the byte that failed to match.
func (c coder) unmatched(in *input, chances *literalChances, likely uint32) (coder, uint32) {
	node, agrees := uint32(1), uint32(0x100)
	for node < 0x100 {
		likely *= 2
		p := &chances[agrees+likely&agrees+node]
		var zero uint32
		c, zero = c.refill(in).split(uint32(*p))
		*p = moved(uint32(*p), zero)
		node, agrees = 2*node+1+zero, agrees&(likely^zero)
	}
	return c, node
}

// plain reads bits whose chances are even.
func (c coder) plain(in *input, bits uint32) (_ coder, value uint32) {
	for range bits {
		c = c.refill(in)
		c.span /= 2
		zero := uint32(int32(c.code-c.span) >> 31)
		c.code, value = c.code-c.span&^zero, 2*value+1+zero
	}
	return c, value
}
