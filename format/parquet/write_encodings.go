package parquet

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/parquet-go/bitpack"
)

// appendPacked appends numbers of width bits each. Their count is a multiple of 8.
func appendPacked[T int32 | int64](dst []byte, numbers []T, width int) []byte {
	const slack = 16 // that the packer may write beyond its output
	start, size := len(dst), len(numbers)*width/8
	dst = slices.Grow(dst, size+slack)[:start+size+slack]
	clear(dst[start:])
	bitpack.Pack(dst[start:], numbers, uint(width))
	return dst[:start+size]
}

// appendRuns appends numbers in the hybrid of run-length encoding and bit packing.
func appendRuns[T byte | uint16](dst []byte, numbers []T, width int, block *[packedRun]int32) []byte {
	for len(numbers) > 0 {
		if n := runLength(numbers); n >= min(minRun, len(numbers)) {
			dst = binary.AppendUvarint(dst, uint64(n)<<1)
			dst = binary.LittleEndian.AppendUint32(dst, uint32(numbers[0]))[:len(dst)+(width+7)/8]
			numbers = numbers[n:]
			continue
		}
		n := 8
		for n < min(len(numbers), packedRun) && runLength(numbers[n:min(n+minRun, len(numbers))]) < minRun {
			n += 8
		}
		taken := min(n, len(numbers))
		for i, number := range numbers[:taken] {
			block[i] = int32(number)
		}
		clear(block[taken:n])
		dst = appendPacked(binary.AppendUvarint(dst, uint64(n/8)<<1|1), block[:n], width)
		numbers = numbers[taken:]
	}
	return dst
}

const (
	minRun    = 24
	packedRun = 504 // the most that a header of one byte counts
)

func runLength[T comparable](numbers []T) int {
	for i, number := range numbers {
		if number != numbers[0] {
			return i
		}
	}
	return len(numbers)
}

// appendBooleans packs values of a byte each.
func appendBooleans(dst, values []byte) []byte {
	for i, value := range values {
		if i%8 == 0 {
			dst = append(dst, 0)
		}
		dst[len(dst)-1] |= value << (i % 8)
	}
	return dst
}

const deltaBlock, deltaMiniblocks = 256, 4

// appendDeltas encodes count values as DELTA_BINARY_PACKED. If their width is 0, it
// encodes their lengths.
func appendDeltas(dst, values []byte, count, width int, block *[deltaBlock]int64) []byte {
	var last int64
	nextDelta := func() int64 {
		var value []byte
		value, values = cutValue(values, width)
		previous := last
		if last = int64(len(value)); width != 0 {
			last = storedInt(value)
		}
		if width == 4 {
			return int64(int32(last - previous))
		}
		return last - previous
	}
	dst = binary.AppendUvarint(binary.AppendUvarint(dst, deltaBlock), deltaMiniblocks)
	dst = binary.AppendVarint(binary.AppendUvarint(dst, uint64(count)), nextDelta())
	for count--; count > 0; count -= deltaBlock {
		deltas := block[:min(count, deltaBlock)]
		for i := range deltas {
			deltas[i] = nextDelta()
		}
		least := slices.Min(deltas)
		clear(block[len(deltas):])
		dst = append(binary.AppendVarint(dst, least), make([]byte, deltaMiniblocks)...)
		const size = deltaBlock / deltaMiniblocks
		for start, widths := 0, len(dst)-deltaMiniblocks; start < len(deltas); start += size {
			var all int64
			for i := start; i < min(start+size, len(deltas)); i++ {
				deltas[i] -= least
				all |= deltas[i]
			}
			bitWidth := bits.Len64(uint64(all))
			dst[widths+start/size] = byte(bitWidth)
			dst = appendPacked(dst, block[start:start+size], bitWidth)
		}
	}
	return dst
}

// appendContents appends byte arrays without their lengths.
func appendContents(dst, values []byte) []byte {
	for len(values) > 0 {
		var value []byte
		value, values = cutValue(values, 0)
		dst = append(dst, value...)
	}
	return dst
}
