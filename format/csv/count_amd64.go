//go:build !purego

package csv

import "golang.org/x/sys/cpu"

var countsQuickly = cpu.X86.HasAVX2 && cpu.X86.HasBMI2

// countSpecial is countSpecialPlainly in one pass. That reads whole vectors, so it needs room after the text.
func countSpecial(text []byte, delimiter byte) int {
	const vector = 32
	if cap(text)-len(text) < vector || !countsQuickly {
		return countSpecialPlainly(text, delimiter)
	}
	return countAVX2(text, delimiter)
}

//go:noescape
func countAVX2(text []byte, delimiter byte) int
