package inflate_test

import (
	"bufio"
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	"example.com/tuskless/codec/internal/inflate"
)

// shared serves every test, so that each also tests reuse.
var shared inflate.Reader

func decode(source *bufio.Reader) ([]byte, error) {
	shared.Reset(source)
	return io.ReadAll(&shared)
}

// compare checks the text, the verdict and the bytes left over against the
// standard library's, and returns the verdict.
func compare(t *testing.T, data []byte, bufferSize int) error {
	t.Helper()
	wantRest := bytes.NewReader(data)
	want, wantErr := io.ReadAll(flate.NewReader(wantRest))
	var source io.Reader = bytes.NewReader(data)
	if bufferSize == 0 {
		source = iotest.DataErrReader(iotest.OneByteReader(source))
	}
	buffered := bufio.NewReaderSize(source, bufferSize)
	got, err := decode(buffered)
	rest, _ := io.ReadAll(buffered)
	common := min(len(got), len(want))
	if (err == nil) != (wantErr == nil) || !bytes.Equal(got[:common], want[:common]) ||
		err == nil && (len(got) != len(want) || len(rest) != wantRest.Len()) {
		t.Fatalf("got %d bytes, %d left over and %v, want %d, %d and %v", len(got), len(rest), err, len(want), wantRest.Len(), wantErr)
	}
	return err
}

func compress(t testing.TB, text []byte, level int) []byte {
	var data bytes.Buffer
	w, err := flate.NewWriter(&data, level)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := w.Write(text); errors.Join(err, w.Close()) != nil {
		t.Fatal("cannot compress:", err)
	}
	return data.Bytes()
}

func words(random *rand.Rand, size int) (text []byte) {
	for zipf := rand.NewZipf(random, 1.1, 1, 1<<20); len(text) < size; {
		text = fmt.Appendf(text, "%x ", zipf.Uint64()*2654435761%(1<<24))
	}
	return text[:size]
}

func TestEveryLevel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var runs []byte
	for period := 1; period < 40; period++ {
		runs = append(runs, bytes.Repeat(words(random, period), 7000/period)...)
	}
	for level := flate.HuffmanOnly; level <= flate.BestCompression; level++ {
		for _, text := range [][]byte{nil, words(random, 50), words(random, 110_000), runs} {
			if got, err := decode(bufio.NewReader(bytes.NewReader(compress(t, text, level)))); err != nil || !bytes.Equal(got, text) {
				t.Errorf("level %d: got %d bytes of %d, %v", level, len(got), len(text), err)
			}
		}
	}
}

func TestOddStreams(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for i := range 300 {
		data := append(oddStream(random), words(random, i%20)...)
		if err := compare(t, data, []int{0, 17, 100, 64 << 10}[random.IntN(4)]); err != nil {
			t.Fatalf("stream %d: %v", i, err)
		}
	}
}

func shortStreams(count int) (streams [][]byte) {
	for random := rand.New(rand.NewPCG(3, 3)); len(streams) < count; {
		if data := oddStream(random); len(data) < 200 {
			streams = append(streams, data)
		}
	}
	return streams
}

func TestDamage(t *testing.T) {
	for _, data := range shortStreams(20) {
		for size := range data {
			if err := compare(t, data[:size], size); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("%d bytes of %x: got %v", size, data, err)
			}
			failing := io.MultiReader(bytes.NewReader(data[:size]), iotest.ErrReader(iotest.ErrTimeout))
			if _, err := decode(bufio.NewReader(failing)); !errors.Is(err, iotest.ErrTimeout) {
				t.Fatalf("a failed read after %d bytes of %x: got %v", size, data, err)
			}
			flipped := slices.Clone(data)
			flipped[size] ^= 1 << (size % 8)
			_ = compare(t, flipped, size)
		}
	}
}

func TestReadingAllocatesNothing(t *testing.T) {
	data, from := compress(t, words(rand.New(rand.NewPCG(4, 4)), 200_000), flate.BestSpeed), new(bytes.Reader)
	source, text := bufio.NewReader(from), make([]byte, 200_000)
	if allocations := testing.AllocsPerRun(2, func() {
		from.Reset(data)
		source.Reset(from)
		shared.Reset(source)
		if _, err := io.ReadFull(&shared, text); err != nil {
			t.Fatal(err)
		}
	}); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func FuzzInflate(f *testing.F) {
	for i, data := range shortStreams(20) {
		f.Add(data, uint8(10*i))
	}
	f.Add(compress(f, bytes.Repeat([]byte("some text\n"), 12_000), flate.BestSpeed), uint8(255))
	f.Fuzz(func(t *testing.T, data []byte, bufferSize uint8) { _ = compare(t, data, int(bufferSize)) })
}

func BenchmarkInflate(b *testing.B) {
	const size = 4 << 20
	data, source := compress(b, words(rand.New(rand.NewPCG(5, 5)), size), flate.DefaultCompression), bufio.NewReaderSize(nil, 64<<10)
	for name, open := range map[string]func() io.Reader{
		"own":      func() io.Reader { shared.Reset(source); return &shared },
		"standard": func() io.Reader { return flate.NewReader(source) },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(size)
			for b.Loop() {
				source.Reset(bytes.NewReader(data))
				if _, err := io.Copy(io.Discard, open()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
