package inflate_test

import (
	"math/bits"
	"math/rand/v2"
	"slices"
)

// An oddWriter writes streams that are legal, but that no compressor would
// choose: lopsided and tiny codes, empty blocks, and the extremes of each range.
type oddWriter struct {
	*rand.Rand
	data []byte
	bits int
	text int // its length so far
}

func oddStream(random *rand.Rand) []byte {
	w := oddWriter{Rand: random}
	for left := w.IntN(6); left >= 0; left-- {
		w.put(1-min(left, 1), 1)
		kind := min(w.IntN(5), 2)
		w.put(kind, 2)
		[]func(){w.storedBlock, w.fixedBlock, w.dynamicBlock}[kind]()
	}
	return w.data
}

func (w *oddWriter) put(value, n int) {
	for i := range n {
		if w.bits%8 == 0 {
			w.data = append(w.data, 0)
		}
		w.data[w.bits/8] |= byte(value>>i&1) << (w.bits % 8)
		w.bits++
	}
}

// extreme returns n bits, which are often all the same.
func (w *oddWriter) extreme(n int) int { return []int{0, 1<<n - 1, w.IntN(1 << n)}[w.IntN(3)] }

func (w *oddWriter) storedBlock() {
	size := w.extreme(w.IntN(17))
	w.put(0, -w.bits&7)
	w.put(size, 16)
	w.put(^size, 16)
	for range size {
		w.data = append(w.data, byte(w.Uint32()))
	}
	w.bits, w.text = w.bits+8*size, w.text+size
}

func (w *oddWriter) fixedBlock() {
	run := func(length, count int) []int { return slices.Repeat([]int{length}, count) }
	w.content(slices.Concat(run(8, 144), run(9, 112), run(7, 24), run(8, 8)), run(5, 30))
}

func (w *oddWriter) dynamicBlock() {
	mains, distances := make([]int, 257+w.IntN(30)), make([]int, 1+w.IntN(30))
	symbols := slices.DeleteFunc(w.Perm(len(mains)), func(s int) bool { return s == 256 || s < 256 && s%8 >= len(mains)%9 })
	w.chooseLengths(mains, append(symbols[:w.IntN(len(symbols)+1)], 256), 15)
	w.chooseLengths(distances, w.Perm(len(distances))[:w.IntN(len(distances)+1)], 15)
	third := make([]int, 19)
	w.chooseLengths(third, w.Perm(19), 7)
	w.put(len(mains)-257, 5)
	w.put(len(distances)-1, 5)
	w.put(15, 4)
	for _, symbol := range []int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15} {
		w.put(third[symbol], 3)
	}
	putSymbol, all := w.coder(third), slices.Concat(mains, distances)
	for i := 0; i < len(all); {
		run := 1
		for i+run < len(all) && all[i+run] == all[i] && run < 138 {
			run++
		}
		switch {
		case run >= 3 && i > 0 && all[i-1] == all[i]:
			run = min(run, 6)
			putSymbol(16)
			w.put(run-3, 2)
		case run >= 11 && all[i] == 0:
			putSymbol(18)
			w.put(run-11, 7)
		case run >= 3 && all[i] == 0:
			putSymbol(17)
			w.put(run-3, 3)
		default:
			run = 1
			putSymbol(all[i])
		}
		i += run
	}
	w.content(mains, distances)
}

// chooseLengths gives the symbols a code, by splitting the leaves of a tree.
func (w *oddWriter) chooseLengths(lengths, symbols []int, longest int) {
	leaves := []int{1, 1}
	for len(leaves) < len(symbols) {
		if i := min(w.IntN(2*len(leaves)), len(leaves)-1); leaves[i] < longest {
			leaves[i]++
			leaves = append(leaves, leaves[i])
		}
	}
	for i, symbol := range symbols {
		lengths[symbol] = leaves[i]
	}
}

func (w *oddWriter) coder(lengths []int) (putSymbol func(int)) {
	codes, next := make([]uint16, len(lengths)), uint16(0)
	for length := 1; length <= 15; length, next = length+1, next<<1 {
		for symbol := range lengths {
			if lengths[symbol] == length {
				codes[symbol] = bits.Reverse16(next) >> (16 - length)
				next++
			}
		}
	}
	return func(symbol int) { w.put(int(codes[symbol]), lengths[symbol]) }
}

func (w *oddWriter) content(mains, distances []int) {
	putMain, putDistance := w.coder(mains), w.coder(distances)
	for range w.IntN(1 << w.IntN(15)) {
		symbol, far := w.IntN(min(len(mains), 286)), w.IntN(len(distances))
		if w.IntN(2) == 0 {
			symbol = 256 + w.IntN(min(len(mains), 286)-256)
		}
		farBits := max(far/2-1, 0)
		farExtra := w.extreme(farBits)
		switch {
		case mains[symbol] == 0:
		case symbol < 256:
			putMain(symbol)
			w.text++
		case symbol > 256 && distances[far] > 0 && 1+min(far, 2+far%2)<<farBits+farExtra <= w.text:
			rank := symbol - 257
			lengthBits := max(rank/4-1, 0) % 6
			extra := w.extreme(lengthBits)
			putMain(symbol)
			w.put(extra, lengthBits)
			putDistance(far)
			w.put(farExtra, farBits)
			w.text += 3 + min(rank, 4+rank%4)<<lengthBits + extra // too few for the last symbol, which does no harm
		}
	}
	putMain(256)
}
