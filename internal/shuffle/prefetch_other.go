//go:build !(amd64 || arm64) || purego

package shuffle

func prefetch(*byte, int) {}

func prefetchEach(*uint64, int, []uint32) {}
