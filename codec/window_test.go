package codec_test

import (
	"bytes"
	"runtime"
	"testing"

	"example.com/tuskless/codec"
)

func TestClosedReaderKeepsNoLargeWindow(t *testing.T) {
	const window = 64 << 20
	// This frame of unknown size asks for the window, and has a raw block and an empty last one.
	const frame = "\x28\xb5\x2f\xfd\x00\x80" + "\x20\x00\x00text" + "\x01\x00\x00"
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	if got, err := decompress(codec.Zstd{Window: window}, bytes.NewReader([]byte(frame))); string(got) != "text" || err != nil {
		t.Fatalf("got %q, %v", got, err)
	}
	runtime.GC()
	runtime.ReadMemStats(&after)
	if made, kept := after.TotalAlloc-before.TotalAlloc, int64(after.HeapAlloc-before.HeapAlloc); made < window || kept > window/2 {
		t.Errorf("the reader took %d bytes, and %d are still held", made, kept)
	}
}
