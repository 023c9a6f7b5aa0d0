//go:build (amd64 || arm64) && !purego

package shuffle

// prefetch asks the processor to bring size bytes from p into its cache, and
// does not wait for them as a load would. They need not all be mapped.
//
//go:noescape
func prefetch(p *byte, size int)

// prefetchEach does the same for the first and last word of some elements of an array.
//
//go:noescape
func prefetchEach(array *uint64, elementSize int, indexes []uint32)
