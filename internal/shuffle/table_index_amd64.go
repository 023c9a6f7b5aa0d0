//go:build !purego

package shuffle

// guess is [index.guessPlain] in a third of the instructions.
func (x *index) guess(guesses, hashes, coming []uint32, slots *uint64, slotSize int) {
	if n := len(guesses); n > 0 {
		guessSlots(&guesses[0], &hashes[:n][0], &coming[:n][0], n, &x.buckets[0], x.shift, slots, slotSize)
	}
}

//go:noescape
func guessSlots(guesses, hashes, coming *uint32, n int, buckets *bucket, shift uint, slots *uint64, slotSize int)
