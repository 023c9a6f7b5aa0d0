//go:build !purego

package csv

import (
	"slices"

	"golang.org/x/sys/cpu"
)

// addQuickly does what add does, in one pass. It returns false, and changes nothing,
// if the processor lacks AVX-512 or the piece has a bare quote or a syntax error.
func (x *index) addQuickly(piece []byte, offset uint32, d dialect) bool {
	if !cpu.X86.HasAVX512VBMI2 || !cpu.X86.HasAVX512BW || !cpu.X86.HasBMI2 || !cpu.X86.HasPCLMULQDQ {
		return false
	}
	var quoting, oneLine uint64
	if d.quotes != QuotesNo {
		quoting = ^quoting
	}
	if d.quotes == QuotesAuto {
		oneLine = ^oneLine
	}
	const spareEntries = 16
	x.cellEnds, x.rowEnds = slices.Grow(x.cellEnds, len(piece)+spareEntries), slices.Grow(x.rowEnds, len(piece)+spareEntries)
	next := x.carry
	cells, rows, ok := indexAVX512(x.cellEnds, x.rowEnds, piece, &next, quoting, oneLine, offset, d.delimiter)
	if ok {
		x.cellEnds, x.rowEnds, x.carry = x.cellEnds[:cells], x.rowEnds[:rows], next
	}
	return ok
}

// indexAVX512 writes after the ends of cellEnds and rowEnds, and returns their new
// lengths. The piece is not empty, and quoting and oneLine are all ones or zero.
//
//go:noescape
func indexAVX512(cellEnds, rowEnds []uint32, piece []byte, c *carry, quoting, oneLine uint64, offset uint32, delimiter byte) (cells, rows int, ok bool)
