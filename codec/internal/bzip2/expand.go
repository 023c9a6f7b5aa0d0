package bzip2

import (
	"encoding/binary"
	"math/bits"
)

// runStart is how many equal bytes are followed by a count of further ones.
const runStart = 4

// An expander undoes the run-length coding of a block's text, which may grow
// fiftyfold, and takes the checksum of the result.
type expander struct {
	literal []byte // to give first
	repeats int    // of value, to give next
	value   byte
	rest    []byte
	sum     checksum
}

func (e *expander) reset(text []byte) { e.literal, e.repeats, e.rest, e.sum.crc = nil, 0, text, 0 }

func (e *expander) done() bool { return len(e.literal)+e.repeats+len(e.rest) == 0 }

func (e *expander) read(p []byte) (n int) {
	for n < len(p) && !e.done() {
		if len(e.literal)+e.repeats == 0 {
			e.nextRun()
		}
		copied := copy(p[n:], e.literal)
		e.literal, n = e.literal[copied:], n+copied
		run := p[n:min(len(p), n+e.repeats)]
		for i := range run {
			run[i] = e.value
		}
		e.repeats, n = e.repeats-len(run), n+len(run)
	}
	e.sum.add(p[:n])
	return n
}

func (e *expander) nextRun() {
	end := indexRun(e.rest) + runStart
	if end >= len(e.rest) {
		e.literal, e.rest = e.rest, nil
		return
	}
	e.literal, e.value, e.repeats, e.rest = e.rest[:end], e.rest[end-1], int(e.rest[end]), e.rest[end+1:]
}

// indexRun returns the place of the first runStart equal bytes, or len(text).
func indexRun(text []byte) int {
	le, i := binary.LittleEndian, 0
	for ; i+11 <= len(text); i += 8 {
		t := text[i : i+11]
		word := le.Uint64(t)
		differ := (word ^ le.Uint64(t[1:])) | (word ^ le.Uint64(t[2:])) | (word ^ le.Uint64(t[3:]))
		if zeros := (differ - everyByte) &^ differ & (everyByte << 7); zeros != 0 {
			return i + bits.TrailingZeros64(zeros)/8
		}
	}
	for ; i+runStart <= len(text); i++ {
		if le.Uint32(text[i:]) == uint32(text[i])*0x01010101 {
			return i
		}
	}
	return len(text)
}
