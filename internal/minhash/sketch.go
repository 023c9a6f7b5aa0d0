package minhash

import (
	"encoding/binary"
	"slices"
)

// sketchSize makes the standard error of a similarity at most 0.022, so that an error of 0.15 has a chance near 1e-11.
const sketchSize = 512

// A Sketch is the least 512 different hashes of a text's shingles, or all if there are fewer.
// They are in order, and take four bytes each.
type Sketch []byte

// AppendSketch appends the text's sketch to dst.
func (t *Text) AppendSketch(dst Sketch) Sketch {
	hashes := t.sketch[:0]
	for _, shingle := range t.shingles(sketchSeed) {
		hashes = append(hashes, uint32(mix(shingle, shingle^secondSeed)))
	}
	t.sketch, t.swap = hashes, slices.Grow(t.swap[:0], len(hashes))
	radixSort(hashes, t.swap[:len(hashes)])
	hashes = slices.Compact(hashes)
	for _, hash := range hashes[:min(len(hashes), sketchSize)] {
		dst = binary.LittleEndian.AppendUint32(dst, hash)
	}
	return dst
}

// radixSort is several times as fast as a comparison sort, whose branches on hashes cannot be predicted.
func radixSort(values, swap []uint32) {
	for shift := 0; shift < 32; shift += 8 {
		var next [256]uint32
		for _, v := range values {
			next[byte(v>>shift)]++
		}
		var total uint32
		for digit, count := range &next {
			next[digit], total = total, total+count
		}
		for _, v := range values {
			swap[next[byte(v>>shift)]] = v
			next[byte(v>>shift)]++
		}
		values, swap = swap, values
	}
}

// Similarity returns the Jaccard index of two texts, of which one at least has a shingle. It is
// exact if both have fewer than 512, and else that of a sample of 512 or more.
func (s Sketch) Similarity(other Sketch) float64 {
	var i, j, union int
	for ; i < len(s) && j < len(other); union++ {
		a, b := binary.LittleEndian.Uint32(s[i:]), binary.LittleEndian.Uint32(other[j:])
		i += 4 * oneIf(a <= b)
		j += 4 * oneIf(b <= a)
	}
	shared := (i+j)/4 - union
	// Past the end of a full sketch, nothing is known of its text.
	if max(i, j) < 4*sketchSize {
		union += (len(s) - i + len(other) - j) / 4
	}
	return float64(shared) / float64(union)
}

// oneIf compiles to no branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
