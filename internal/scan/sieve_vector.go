//go:build (amd64 || arm64) && !purego

package scan

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// sift passes over text to the first 32 places of which some pass all probes, and returns
// those as bits. With none, it has come too near the end, and the rest is for plain Go.
func sift(probes *[3]probe, text []byte) (passed int, places uint32) {
	if runtime.GOARCH == "amd64" && !cpu.X86.HasAVX2 || len(text) < sieveStep+ShapeSize {
		return 0, 0
	}
	return siftVectors(probes, text[:len(text)-sieveStep-ShapeSize+1])
}

// siftVectors takes each step that starts in starts, and reads beyond its end.
//
//go:noescape
func siftVectors(probes *[3]probe, starts []byte) (passed int, places uint32)
