package minhash

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// bins is the number of MinHash values of a text. Two texts agree in each with a probability that is their similarity.
const bins = 256

// A Scheme holds the parameters that suit one threshold of similarity.
type Scheme struct {
	bands, rows int // a band key is a hash of rows bins
	// Fingerprints further apart than farthest are no candidates. Those less than
	// alike apart are so close that one can stand for the other. Those less than sure apart
	// are also very unlikely to fail the check.
	farthest, alike, sure int
}

// NewScheme returns the scheme for a threshold that is above 0 and at most 1.
func NewScheme(threshold float64) Scheme {
	const (
		// A pair of the target's similarity shares no band this seldom. That leaves room
		// for the bands that hold only boilerplate, whose buckets are too large to search.
		missed = 1e-5
		// It shares one given band about this often, which best tells it from pairs below the threshold.
		perBand = 0.4
		// Fewer rows put unrelated texts that share a phrase in one bucket.
		fewestRows = 3
	)
	target := min(threshold+0.1, (threshold+1)/2, 0.99)
	s := Scheme{rows: max(int(math.Log(perBand)/math.Log(target)), fewestRows)}
	for ; ; s.rows-- {
		s.bands = int(math.Ceil(math.Log(missed) / math.Log1p(-math.Pow(target, float64(s.rows)))))
		if s.bands*s.rows <= bins {
			break
		}
	}
	differing := (1 - threshold) / 2 // the share of bits, at the threshold
	margin := 3 * math.Sqrt(bins*differing*(1-differing))
	s.farthest = int(bins*differing + margin)
	s.alike = int(math.Ceil(bins * min(differing, 0.1) / 4))
	s.sure = min(s.alike, int(math.Ceil(bins*differing-margin)))
	return s
}

// A Signature is what is needed to find a text's candidates.
type Signature struct {
	// Bands is empty if the text has no shingle.
	Bands []uint64
	Fingerprint
}

// A Fingerprint gives a rough and quick measure of similarity.
type Fingerprint struct {
	Bits     [bins / 8]byte // one of each bin
	Shingles int            // repeats included
}

// distance counts the bits that differ, which is about 128 × (1 − similarity).
func (f *Fingerprint) distance(g *Fingerprint) int {
	differing := func(at int) int {
		return bits.OnesCount64(binary.LittleEndian.Uint64(f.Bits[at:]) ^ binary.LittleEndian.Uint64(g.Bits[at:]))
	}
	return differing(0) + differing(8) + differing(16) + differing(24)
}

// Signature returns the text's signature, whose Bands are valid until the next call.
func (t *Text) Signature(s Scheme) (signature Signature) {
	shingles := t.shingles(signatureSeed)
	if len(shingles) == 0 {
		return signature
	}
	signature.Shingles = len(shingles)
	var least [bins]uint64
	fill(&least, shingles)
	for i := range bins / 64 {
		var word uint64
		for _, value := range least[i*64:][:64] {
			word = word<<1 | value&1
		}
		binary.LittleEndian.PutUint64(signature.Bits[8*i:], word)
	}
	t.keys = t.keys[:0]
	for band := range s.bands {
		key := uint64(band)
		for _, value := range least[band*s.rows:][:s.rows] {
			key = key*golden + value
		}
		t.keys = append(t.keys, key)
	}
	signature.Bands = t.keys
	return signature
}

// A bin holds a round's number above 48 bits of a hash, or else empty.
const empty = 1 << 63

// fill finds each bin's least hash by "fast similarity sketching" (Dahlgaard, Knudsen and Thorup).
// A round throws each shingle into one bin, where earlier rounds win, and rounds go on until no
// bin is empty. So a long text costs one hash for each shingle, and not one for each bin too.
// It reorders the shingles.
func fill(least *[bins]uint64, shingles []uint64) {
	for i := range least {
		least[i] = empty
	}
	for round, filled := uint64(0), uint64(0); filled < bins; round++ {
		if round == 1 && int(filled) < min(len(shingles), bins)/2 { // most are repeats, and would be thrown for many rounds
			slices.Sort(shingles)
			shingles = slices.Compact(shingles)
		}
		filled += throw(least, shingles, round*golden, round<<48%empty)
	}
}

// throw plays one round, and returns the number of bins that are no longer empty.
func throw(least *[bins]uint64, shingles []uint64, seed, rank uint64) (filled uint64) {
	for _, shingle := range shingles {
		hash := mix(shingle+seed, (shingle+seed)^secondSeed)
		old := least[hash%bins]
		least[hash%bins] = min(old, rank|hash>>16)
		filled += old / empty
	}
	return filled
}
