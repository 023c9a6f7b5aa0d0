//go:build !amd64 || purego

package shuffle

func (x *index) guess(hashes []uint32, slots *uint64, slotSize int) *[maxBatch]uint32 {
	return x.guessPlain(hashes, slots, slotSize)
}
