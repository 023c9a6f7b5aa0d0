package bzip2

import (
	"bytes"
	"compress/bzip2"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
)

// repetitive texts have the runs and periods that sorters of rotations get wrong.
func repetitive(r *rand.Rand, size int) (text []byte) {
	alphabet := []int{1, 2, 3, 256}[r.IntN(4)]
	for len(text) < size {
		switch r.IntN(8) {
		case 0:
			text = append(text, text[r.IntN(len(text)+1):]...)
		case 1:
			text = append(text, bytes.Repeat([]byte{byte(r.IntN(alphabet))}, r.IntN(min(size, 600)))...)
		default:
			text = append(text, byte(r.IntN(alphabet)))
		}
	}
	return bytes.Repeat(text[:size], 1+r.IntN(2)*r.IntN(3))
}

func TestTheTransform(t *testing.T) {
	r, s := rand.New(rand.NewPCG(1, 1)), new(sorter)
	for range 5000 {
		text := repetitive(r, 1+r.IntN(60))
		var rotations []string
		for i := range text {
			rotations = append(rotations, string(text[i:])+string(text[:i]))
		}
		slices.Sort(rotations)
		var want []byte
		for _, rotation := range rotations {
			want = append(want, rotation[len(text)-1])
		}
		got := slices.Clone(text)
		if origin := s.transform(got); !bytes.Equal(got, want) || rotations[origin] != string(text) {
			t.Fatalf("%q: got %q from row %d, want %q", text, got, origin, want)
		}
	}
}

func roundTrip(t *testing.T, w *Writer, text []byte, cut int) {
	var packed bytes.Buffer
	w.Reset(&packed)
	_, _ = w.Write(text[:cut])
	_, _ = w.Write(text[cut:])
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(bzip2.NewReader(&packed)); err != nil || !bytes.Equal(got, text) {
		t.Fatalf("got %d bytes and %v from the %d of %.100q", len(got), err, len(text), text)
	}
}

func TestAnotherDecoderReadsWhatIsWritten(t *testing.T) {
	r, w := rand.New(rand.NewPCG(1, 1)), NewWriter(1)
	for range 300 {
		text := repetitive(r, r.IntN(1<<r.IntN(19)))
		roundTrip(t, w, text, r.IntN(len(text)+1))
	}
	for size := 99_975; size < 99_983; size++ { // a run at a block's end
		roundTrip(t, w, append(bytes.Repeat([]byte("abc"), size)[:size], "xxxxxxxx"...), 0)
	}
}

func TestCodesStayShort(t *testing.T) {
	counts, lengths := []int32{1, 1}, make([]uint8, 28)
	for len(counts) < len(lengths) {
		counts = append(counts, counts[len(counts)-1]+counts[len(counts)-2])
	}
	fitLengths(lengths, counts)
	var used int
	for _, length := range lengths {
		used += 1 << maxCodeLength >> length
	}
	if slices.Max(lengths) > longestCode || used != 1<<maxCodeLength {
		t.Errorf("got the lengths %v", lengths)
	}
}

func FuzzWriter(f *testing.F) {
	f.Add([]byte("banana, aaaaaaa"))
	w := NewWriter(1)
	f.Fuzz(func(t *testing.T, text []byte) { roundTrip(t, w, text, len(text)/2) })
}

func BenchmarkWriter(b *testing.B) {
	var text []byte
	for r := rand.New(rand.NewPCG(1, 1)); len(text) < 890_000; {
		text = fmt.Appendf(text, "user%d\t/item/%x\n", r.IntN(5000), r.IntN(300)*7919)
	}
	w := NewWriter(9)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		w.Reset(io.Discard)
		_, _ = w.Write(text)
		_ = w.Close()
	}
}
