package codec_test

import (
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"example.com/tuskless/codec"
	"example.com/tuskless/internal/testkit/short"
)

const (
	bzip2BlockMarker = 0x314159265359
	bzip2EndMarker   = 0x177245385090
)

// dullText is what the fixtures named for a program hold.
func dullText() (text []byte) {
	for i := range 11000 {
		text = fmt.Appendf(text, "line %d of a dull file\n", i%97)
	}
	return text
}

func bitString(data []byte) string {
	var s strings.Builder
	for _, b := range data {
		fmt.Fprintf(&s, "%08b", b)
	}
	return s.String()
}

// bzip2Stream makes one stream with a block for each text. If order is given,
// it has those blocks, but still the CRC of all.
func bzip2Stream(t testing.TB, texts [][]byte, order ...int) []byte {
	t.Helper()
	end := fmt.Sprintf("%048b", bzip2EndMarker)
	var blocks []string
	var crc uint32
	for _, text := range texts {
		file := compress(codec.Bzip2{Level: 1}, text)
		s := bitString(file)
		blocks = append(blocks, s[32:strings.LastIndex(s, end)])
		crc = bits.RotateLeft32(crc, 1) ^ (uint32(file[10])<<24 | uint32(file[11])<<16 | uint32(file[12])<<8 | uint32(file[13]))
	}
	chosen := blocks
	if order != nil {
		chosen = nil
		for _, i := range order {
			chosen = append(chosen, blocks[i])
		}
	}
	s := fmt.Sprintf("%s%s%s%032b", bitString([]byte("BZh1")), strings.Join(chosen, ""), end, crc)
	file := make([]byte, (len(s)+7)/8)
	for i := range len(s) {
		file[i/8] |= (s[i] - '0') << (7 - i%8)
	}
	return file
}

// markerText has just the bytes that make a block's symbol map spell marker.
func markerText(marker uint64) (text []byte) {
	for i := range 48 {
		if marker>>(47-i)&1 == 1 {
			text = append(text, byte(i))
		}
	}
	return text
}

func markerOffsets(file []byte, marker uint64) (offsets []int64) {
	s, pattern := bitString(file), fmt.Sprintf("%048b", marker)
	for i := range len(s) {
		if strings.HasPrefix(s[i:], pattern) {
			offsets = append(offsets, int64(i/8))
		}
	}
	return offsets
}

func trickyTexts() [][]byte {
	return [][]byte{markerText(bzip2BlockMarker), []byte("one\n"), markerText(bzip2EndMarker), markerText(bzip2BlockMarker)}
}

func TestBzip2ReadsOtherWriters(t *testing.T) {
	short.Skip(t)
	dull := dullText()
	for _, name := range []string{"bzip2.bz2", "lbzip2.bz2", "pbzip2.bz2"} {
		if blocks := checkCuts(t, codec.Bzip2{}, fixture(t, "split/"+name), dull); len(blocks) != 3 {
			t.Errorf("%s has %d blocks", name, len(blocks))
		}
	}
	checkCuts(t, codec.Bzip2{}, fixture(t, "split/randomised.bz2"), slices.Concat(dull, dull))
	for _, name := range []string{"small", "concat", "empty", "big"} {
		file := fixture(t, "split/hadoop-"+name+".bz2")
		text, err := io.ReadAll(bzip2.NewReader(bytes.NewReader(file)))
		if err != nil {
			t.Fatal(err)
		}
		checkCuts(t, codec.Bzip2{}, file, text)
	}
}

func TestBzip2RoundTrip(t *testing.T) {
	short.Skip(t)
	random := rand.New(rand.NewPCG(3, 4))
	texts := [][]byte{nil, {0}, []byte("aaaa"), bytes.Repeat([]byte("ab"), 20_000), make([]byte, 1<<20)}
	for range 30 {
		var text []byte
		size, alphabet, run := random.IntN(1<<random.IntN(18)), 1+random.IntN(256), 1<<random.IntN(10)
		for len(text) < size {
			text = append(text, bytes.Repeat([]byte{byte(random.IntN(alphabet))}, 1+random.IntN(run))...)
		}
		texts = append(texts, text)
	}
	for i, text := range texts {
		file := compress(codec.Bzip2{Level: 1 + i%9}, text)
		if got, err := io.ReadAll(bzip2.NewReader(bytes.NewReader(file))); err != nil || !bytes.Equal(got, text) {
			t.Fatalf("text %d was written wrongly: %v", i, err)
		}
		if got, err := decompress(codec.Bzip2{}, iotest.DataErrReader(iotest.OneByteReader(bytes.NewReader(file)))); err != nil || !bytes.Equal(got, text) {
			t.Fatalf("text %d was read wrongly: %v", i, err)
		}
	}
}

func TestBzip2FalseMarkers(t *testing.T) {
	short.Skip(t)
	texts := slices.Concat(trickyTexts(), trickyTexts(), trickyTexts())
	stream, empty := bzip2Stream(t, texts), compress(codec.Bzip2{}, nil)
	if got := len(markerOffsets(stream, bzip2BlockMarker)) + len(markerOffsets(stream, bzip2EndMarker)); got != 12+1+9 {
		t.Fatalf("the stream has %d markers", got)
	}
	file := slices.Concat(empty, empty, stream, empty, stream, empty)
	everywhere := make([]int64, len(file))
	for i := range everywhere {
		everywhere[i] = int64(i)
	}
	checkCuts(t, codec.Bzip2{}, file, bytes.Repeat(slices.Concat(texts...), 2), everywhere...)
}

func TestBzip2Damage(t *testing.T) {
	short.Skip(t)
	texts := trickyTexts()
	first := bzip2Stream(t, texts[:3])
	checkDamage(t, codec.Bzip2{}, slices.Concat(first, bzip2Stream(t, texts[3:])), slices.Concat(texts...), len(first))
}

func TestBzip2WholeBlocksAstray(t *testing.T) {
	short.Skip(t)
	for name, file := range map[string][]byte{
		"missing":  bzip2Stream(t, trickyTexts(), 0, 2, 3),
		"swapped":  bzip2Stream(t, trickyTexts(), 1, 0, 2, 3),
		"repeated": bzip2Stream(t, trickyTexts(), 0, 1, 1, 2, 3),
		"junk":     append(bzip2Stream(t, trickyTexts()), 0, 1),
	} {
		for cut := range int64(len(file)) {
			_, err := decodeCut(codec.Bzip2{}, file, cut+1)
			if damage, ok := errors.AsType[*codec.Error](err); !ok || damage.Offset < int64(len(file)-12) {
				t.Fatalf("%s, cut at %d: %v", name, cut+1, err)
			}
		}
	}
}

func TestBzip2CloseChecksTheRestOfABlock(t *testing.T) {
	file := compress(codec.Bzip2{}, []byte("some text"))
	file[10] ^= 1 // in the block's CRC
	r, err := codec.Bzip2{}.Blocks(bytes.NewReader(file), int64(len(file)), 0)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := r.Next(math.MaxInt64); err != nil {
		t.Fatal(err)
	}
	if damage, ok := errors.AsType[*codec.Error](r.Close()); !ok || damage.Offset != 4 {
		t.Errorf("Close gave %v", damage)
	}
}

func FuzzBzip2(f *testing.F) {
	f.Add(bzip2Stream(f, trickyTexts()), uint16(20))
	f.Add(fixture(f, "split/pbzip2.bz2"), uint16(300))
	// The standard library also takes headers and blocks that bzip2 itself refuses.
	fuzzCuts(f, codec.Bzip2{}, func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }, "header is invalid", "content is invalid")
}

func BenchmarkBzip2Read(b *testing.B) {
	file := fixture(b, "split/hadoop-big.bz2")
	b.ReportAllocs()
	for b.Loop() {
		r, err := codec.Bzip2{}.NewReader(bytes.NewReader(file))
		if err != nil {
			b.Fatal(err)
		}
		n, err := io.Copy(io.Discard, r)
		if err := errors.Join(err, r.Close()); err != nil {
			b.Fatal(err)
		}
		b.SetBytes(n)
	}
}
