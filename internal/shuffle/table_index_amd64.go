//go:build !purego

package shuffle

// These are [hashSlotsPlain] and [index.guessPlain] in half the instructions.

func hashSlots[V any](x *index, hashes []uint32, slots []slot[V]) {
	if n := len(slots); n > 0 {
		hashWords(&hashes[:n][0], &x.seeds, n, &x.buckets[0], x.shift, &slots[0].hi, sizeOf[slot[V]]())
	}
}

func (x *index) guess(guesses, hashes []uint32, slots *uint64, slotSize int) {
	if n := len(guesses); n > 0 {
		guessSlots(&guesses[0], &hashes[:n][0], n, &x.buckets[0], x.shift, slots, slotSize)
	}
}

//go:noescape
func hashWords(hashes *uint32, seeds *[2]uint64, n int, buckets *bucket, shift uint, slots *uint64, slotSize int)

//go:noescape
func guessSlots(guesses, hashes *uint32, n int, buckets *bucket, shift uint, slots *uint64, slotSize int)
