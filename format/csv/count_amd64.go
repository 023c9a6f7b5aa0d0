//go:build !purego

package csv

import "golang.org/x/sys/cpu"

// countAny is countAnyPlainly in one pass. That reads whole vectors, so it needs room after the text.
func countAny(text []byte, set [4]byte) int {
	const vector = 32
	if cap(text)-len(text) < vector || !cpu.X86.HasAVX2 || !cpu.X86.HasBMI2 {
		return countAnyPlainly(text, set)
	}
	return countAVX2(text, uint32(set[0])|uint32(set[1])<<8|uint32(set[2])<<16|uint32(set[3])<<24)
}

//go:noescape
func countAVX2(text []byte, set uint32) int
