//go:build !purego

package shuffle

// guess is [index.guessPlain] in one loop, which waits for buckets and slots at the same time.
func (x *index) guess(hashes []uint32, slots *uint64, slotSize int) *[maxBatch]uint32 {
	guessSlots(&x.homes, hashes, &x.buckets[0], x.shift, slots, slotSize)
	return &x.homes
}

//go:noescape
func guessSlots(guesses *[maxBatch]uint32, hashes []uint32, buckets *bucket, shift uint, slots *uint64, slotSize int)
