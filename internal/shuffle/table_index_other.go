//go:build !amd64 || purego

package shuffle

func hashSlots[V any](x *index, hashes []uint32, slots []slot[V]) { hashSlotsPlain(x, hashes, slots) }

func (x *index) guess(guesses, hashes []uint32, slots *uint64, slotSize int) {
	x.guessPlain(guesses, hashes, slots, slotSize)
}
