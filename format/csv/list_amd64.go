//go:build !purego

package csv

import "golang.org/x/sys/cpu"

func list(cellEnds, rowEnds []uint32, delimiters, breaks []uint64, offset uint32) (cells, rows int) {
	if cpu.X86.HasAVX512VBMI2 && cpu.X86.HasAVX512BW && cpu.X86.HasBMI2 {
		return listAVX512(cellEnds, rowEnds, delimiters, breaks, offset)
	}
	return listPlain(cellEnds, rowEnds, delimiters, breaks, offset)
}

//go:noescape
func listAVX512(cellEnds, rowEnds []uint32, delimiters, breaks []uint64, offset uint32) (cells, rows int)
