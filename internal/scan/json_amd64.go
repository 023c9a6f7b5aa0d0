//go:build !purego

package scan

import "golang.org/x/sys/cpu"

func markStringStops(w *Window, data []byte) (ascii bool) {
	if cpu.X86.HasAVX2 && 32 <= len(data) && len(data) <= WindowSize {
		return markStringStopsAVX2(w, data)
	}
	return markStringStopsPlain(w, data)
}

//go:noescape
func markStringStopsAVX2(w *Window, data []byte) (ascii bool)
