//go:build !amd64 || purego

package shuffle

func (x *index) guess(guesses, hashes, coming []uint32, slots *uint64, slotSize int) {
	x.guessPlain(guesses, hashes, coming, slots, slotSize)
}
