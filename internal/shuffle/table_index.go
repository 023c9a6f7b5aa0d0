package shuffle

import (
	"hash/maphash"
	"iter"
	"math/bits"
	"math/rand/v2"

	"example.com/tuskless/internal/shorttext"
)

const (
	bucketSize = 32
	bucketKeys = 6
	// With this many keys in the mean bucket, one key in twenty is not in its own.
	bucketLoad  = 4
	bytesPerKey = bucketSize / bucketLoad
	maxBuckets  = 1 << 24
	// A smaller index grows fourfold, since its pages cost less than making it anew does.
	largeIndex = 1 << 16

	countShift = 56
)

// A bucket is half a cache line. One comparison of its tags finds a key's slot, wherever in the bucket it is.
type bucket struct {
	tags  uint64 // a byte for each key, and in the highest how many there are
	slots [bucketKeys]uint32
}

// matches has the top bit set in each byte of the tags that equals the hash's, and seldom in one above it.
func (b *bucket) matches(hash uint32) uint64 {
	return shorttext.Below(b.tags^uint64(byte(hash))*shorttext.Ones, 1)
}

// An index finds the numbers of slots by their keys' hashes. A key whose bucket is full is in the next that was not.
type index struct {
	buckets []bucket // a power of two
	shift   uint     // from a hash to its bucket; its lowest byte is its tag

	seeds    [2]uint64
	longSeed maphash.Seed
}

// newIndex takes about size bytes from a region. It must be reset before its use.
func newIndex(region *[]byte, size int) index {
	buckets := min(1<<(bits.Len(uint(size/bucketSize*3/2))-1), maxBuckets)
	return index{
		buckets: view[bucket](take(region, buckets*bucketSize), buckets)[:0],
		seeds:   [2]uint64{rand.Uint64(), rand.Uint64()}, longSeed: maphash.MakeSeed(),
	}
}

// room returns how many keys the index should hold, and mostKeys how many once it has grown.
func (x *index) room() int     { return len(x.buckets) * bucketLoad }
func (x *index) mostKeys() int { return cap(x.buckets) * bucketLoad }

func (x *index) clear() { clear(x.buckets) }

// reset empties the index, and gives it room for that many keys if it can.
func (x *index) reset(keys int) {
	size := 1 << bits.Len(uint(keys/bucketLoad))
	if size < largeIndex {
		size *= 2
	}
	x.buckets = x.buckets[:min(size, cap(x.buckets))]
	x.shift = uint(32 - bits.TrailingZeros(uint(len(x.buckets))))
	x.clear()
}

func (x *index) home(hash uint32) int { return int(uint64(hash) >> (x.shift & 63)) }

// candidates yields the slots that may hold a key.
func (x *index) candidates(hash uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for i := x.home(hash); ; i = (i + 1) & (len(x.buckets) - 1) {
			b := &x.buckets[i]
			count := b.tags >> countShift
			for rest := b.matches(hash) & (1<<(8*count&63) - 1); rest != 0; rest &= rest - 1 {
				if !yield(b.slots[bits.TrailingZeros64(rest)/8]) {
					return
				}
			}
			if count < bucketKeys {
				return
			}
		}
	}
}

func (x *index) insert(hash uint32, slot int) {
	for i := x.home(hash); ; i = (i + 1) & (len(x.buckets) - 1) {
		b := &x.buckets[i]
		if count := b.tags >> countShift; count < bucketKeys {
			b.slots[count] = uint32(slot)
			b.tags += uint64(byte(hash))<<(8*count) + 1<<countShift
			return
		}
	}
}

// hashSlotsPlain hashes a batch of keys, and prefetches their buckets.
func hashSlotsPlain[V any](x *index, hashes []uint32, slots []slot[V]) {
	var homes [maxBatch]uint32
	for i := range slots {
		lo := slots[i].lo &^ vacantMark
		if lo&longMark != 0 {
			lo = 0
		}
		// One wide product mixes the words, and a second spreads keys that differ in few bits.
		high, low := bits.Mul64(slots[i].hi^x.seeds[0], lo^x.seeds[1])
		hashes[i] = uint32((high ^ low) * 0x9e3779b97f4a7c15 >> 32)
		homes[i] = uint32(x.home(hashes[i]))
	}
	prefetchEach(&x.buckets[0].tags, bucketSize, homes[:len(slots)])
}

// guessPlain gives each hash the slot of the first tag that matches in its bucket, or else
// the bucket's last, which may be zero. It prefetches those slots.
func (x *index) guessPlain(guesses, hashes []uint32, slots *uint64, slotSize int) {
	const last = 0x80 << (8 * (bucketKeys - 1))
	for i, hash := range hashes {
		b := &x.buckets[x.home(hash)]
		guesses[i] = b.slots[bits.TrailingZeros64(b.matches(hash)|last)/8]
	}
	prefetchEach(slots, slotSize, guesses)
}
