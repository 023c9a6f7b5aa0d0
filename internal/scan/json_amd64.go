//go:build !purego

package scan

import "golang.org/x/sys/cpu"

func stringStop(data []byte) (n int, ascii bool) {
	if cpu.X86.HasAVX2 && len(data) >= 32 {
		return stringStopAVX2(data)
	}
	return stringStopPlain(data)
}

//go:noescape
func stringStopAVX2(data []byte) (n int, ascii bool)
