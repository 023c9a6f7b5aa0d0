//go:build !amd64 || purego

package scan

func markStringStops(w *Window, data []byte) (ascii bool) { return markStringStopsPlain(w, data) }
