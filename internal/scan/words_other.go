//go:build !amd64 || purego

package scan

func (w *Words) list(edges int, text []byte, base int) int { return w.listPlain(edges, text, base) }
