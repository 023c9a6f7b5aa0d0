//go:build !amd64 || purego

package scan

func stringStop(data []byte) (n int, ascii bool) { return stringStopPlain(data) }
