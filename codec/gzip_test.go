package codec_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"runtime"
	"slices"
	"strings"
	"testing"

	"example.com/tuskless/codec"
)

// withEveryField gives a bare member extra data, a name, a comment and a header's CRC.
func withEveryField(member []byte, name string) []byte {
	header := slices.Concat(member[:10], []byte("\x04\x00ab\x00\x00"+name+"\x00comment\x00"))
	header[3] = 0x1e
	return append(binary.LittleEndian.AppendUint16(header, uint16(crc32.ChecksumIEEE(header))), member[10:]...)
}

func TestGzipNameOfAnyLength(t *testing.T) {
	text := []byte("text")
	for _, length := range []int{0, 600, 70_000} {
		wantStream(t, ".gz", withEveryField(compress(codec.Gzip{}, text), strings.Repeat("n", length)), text)
	}
}

func TestGzipDamageNamesItsPlaceAndCause(t *testing.T) {
	member := compress(codec.Gzip{}, []byte("text"))
	end := len(member)
	changed := func(at int, mask byte) []byte {
		data := slices.Clone(member)
		data[at] ^= mask
		return data
	}
	for _, c := range []struct {
		data   []byte
		offset int
		cause  string
	}{
		{changed(0, 1), 0, "it does not start as"},
		{changed(3, 0x20), 10, "a member's header"},
		{changed(10, ^member[10]), 11, "a block's header"},
		{changed(end-8, 1), end, "the data that ends here does not match"},
		{changed(end-1, 1), end, "the data that ends here does not match"},
		{member[:5], 5, "it is cut short"},
		{member[:end-3], end - 3, "it is cut short"},
		{member[:12], 12, "it is cut short"},
		{slices.Concat(member, make([]byte, 512), member), end + 512, "what follows the end"},
	} {
		_, err := decompress(codec.Gzip{}, bytes.NewReader(c.data))
		if want := fmt.Sprintf("damaged gzip data at offset %d: %s", c.offset, c.cause); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestInflatingKeepsToItsMemory(t *testing.T) {
	for _, c := range []codec.Codec{codec.Gzip{}, codec.Deflate{}} {
		data := compress(c, nil)
		runtime.GC() // twice, to empty the pools
		runtime.GC()
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := decompress(c, bytes.NewReader(data))
		runtime.ReadMemStats(&after)
		if used := int64(after.TotalAlloc - before.TotalAlloc); err != nil || used > c.Info().ReaderMemory {
			t.Errorf("%T took %d bytes, %v", c, used, err)
		}
	}
}
