package typed

import (
	"bytes"
	"encoding/binary"
)

// keyRanges finds a key's place among the cuts of a total order. Most steps of
// the search compare one word of each, with no call and no branch to mispredict.
type keyRanges struct {
	cuts     [][]byte
	prefixes []uint64
}

func newKeyRanges(cuts [][]byte) keyRanges {
	r := keyRanges{cuts, make([]uint64, len(cuts))}
	for i, cut := range cuts {
		r.prefixes[i] = keyPrefix(cut)
	}
	return r
}

func keyPrefix(key []byte) uint64 {
	if len(key) >= 8 {
		return binary.BigEndian.Uint64(key)
	}
	var prefix uint64
	for i, b := range key {
		prefix |= uint64(b) << (56 - 8*i)
	}
	return prefix
}

// find returns how many cuts are at or below key.
func (r keyRanges) find(key []byte) int {
	prefix, below := keyPrefix(key), 0
	for size := len(r.cuts) + 1; size > 1; size -= size / 2 {
		at := below + size/2 - 1
		var step int
		if r.prefixes[at] < prefix {
			step = 1
		}
		if r.prefixes[at] == prefix && bytes.Compare(r.cuts[at], key) <= 0 {
			step = 1
		}
		below += size / 2 & -step
	}
	return below
}
