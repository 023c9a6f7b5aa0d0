package codec_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"testing"

	"example.com/tuskless/codec"
	"example.com/tuskless/internal/testkit/short"
)

// bgzfFile stores text as it is, as bgzip does with what it cannot shrink.
func bgzfFile(t testing.TB, text []byte, blockSize int) (file []byte) {
	t.Helper()
	for _, chunk := range append(slices.Collect(slices.Chunk(text, blockSize)), nil) {
		block := storedMember(t, chunk, []byte("BC\x02\x00\x00\x00"))
		binary.LittleEndian.PutUint16(block[16:], uint16(len(block)-1))
		file = append(file, block...)
	}
	return file
}

func storedMember(t testing.TB, text, extra []byte) []byte {
	t.Helper()
	var member bytes.Buffer
	w, _ := gzip.NewWriterLevel(&member, gzip.NoCompression)
	w.Extra = extra
	if _, err := w.Write(text); errors.Join(err, w.Close()) != nil {
		t.Fatal("cannot compress:", err)
	}
	return member.Bytes()
}

func bgzfHeaders(file []byte) (offsets []int64) {
	for i := range file {
		if (codec.Gzip{}).CanSplit(file[i:]) {
			offsets = append(offsets, int64(i))
		}
	}
	return offsets
}

func TestBGZFFromBgzip(t *testing.T) {
	file, text := fixture(t, "split/bgzip.bgz"), dullText()
	if blocks := checkCuts(t, codec.Gzip{}, file, text); len(blocks) != 5 {
		t.Errorf("%d blocks", len(blocks))
	}
	plain := compress(codec.Gzip{}, text)
	if (codec.Gzip{}).CanSplit(plain) {
		t.Error("plain gzip can be split")
	}
	checkCuts(t, codec.Gzip{}, slices.Concat(bgzfFile(t, nil, 1), file, plain, file, plain), bytes.Repeat(text, 4))
}

func TestBGZFInsideItself(t *testing.T) {
	short.Skip(t)
	large, small := bgzfFile(t, dullText(), 20_000), bgzfFile(t, dullText()[:100], 10)
	for _, test := range []struct{ file, text []byte }{
		{bgzfFile(t, large, 0xff00), large},
		{bgzfFile(t, small, 0xff00), small},
		{bgzfFile(t, small, int(bgzfHeaders(small)[2])), small},
		{slices.Concat(bgzfFile(t, small, 100), storedMember(t, large, nil), bgzfFile(t, small, 100)), slices.Concat(small, large, small)},
	} {
		headers := bgzfHeaders(test.file)
		if blocks := checkCuts(t, codec.Gzip{}, test.file, test.text, headers...); len(blocks) >= len(headers) {
			t.Error("no header is false")
		}
	}
}

func TestBGZFDamage(t *testing.T) {
	short.Skip(t)
	text := bgzfFile(t, []byte("one\n"), 4)
	first := bgzfFile(t, text, 60)
	checkDamage(t, codec.Gzip{}, slices.Concat(first, storedMember(t, []byte("two"), nil)), append(text, "two"...), len(first))
}

func FuzzBGZF(f *testing.F) {
	f.Add(fixture(f, "split/bgzip.bgz"), uint16(300))
	f.Add(bgzfFile(f, bgzfFile(f, []byte("one\ntwo\n"), 4), 60), uint16(20))
	// The standard library also takes headers with reserved flags.
	fuzzCuts(f, codec.Gzip{}, func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }, "lacks the empty block", "member's header is invalid")
}
