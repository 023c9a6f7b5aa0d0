//go:build !amd64 || purego

package csv

func list(cellEnds, rowEnds []uint32, delimiters, breaks []uint64, offset uint32) (cells, rows int) {
	return listPlain(cellEnds, rowEnds, delimiters, breaks, offset)
}
