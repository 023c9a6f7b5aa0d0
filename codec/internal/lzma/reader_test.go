package lzma

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	oracle "github.com/ulikunitz/xz/lzma"
)

// mixed has words, runs, repeats and stretches of noise, which are stored as they are.
func mixed(r *rand.Rand, size int) (text []byte) {
	for len(text) < size {
		switch kind := r.IntN(3000); {
		case kind == 0:
			for range 140_000 {
				text = append(text, byte(r.Uint32()))
			}
		case kind < 30:
			text = append(text, bytes.Repeat([]byte("abc")[:1+kind%3], r.IntN(300))...)
		case kind < 300 && len(text) > 0:
			from := r.IntN(len(text))
			text = append(text, text[from:min(from+r.IntN(40), len(text))]...)
		default:
			text = fmt.Appendf(text, "%x,%d ", r.IntN(300)*7919, r.IntN(10))
		}
	}
	return text
}

func compress(t testing.TB, text []byte, config oracle.Writer2Config) []byte {
	var packed bytes.Buffer
	w, err := config.NewWriter2(&packed)
	if err == nil {
		_, err = w.Write(text)
	}
	if err != nil || w.Close() != nil {
		t.Fatal("cannot compress:", err)
	}
	return packed.Bytes()
}

func TestWhatAnotherEncoderWrote(t *testing.T) {
	random, r := rand.New(rand.NewPCG(1, 1)), new(Reader)
	for round := range 24 {
		lc := random.IntN(5)
		config := oracle.Writer2Config{
			Properties: &oracle.Properties{LC: lc, LP: random.IntN(5 - lc), PB: random.IntN(5)}, DictCap: 70_000 + random.IntN(50_000),
		}
		text := mixed(random, round*10_000)
		source := bytes.NewReader(append(compress(t, text, config), "more"...))
		r.Reset(source, config.DictCap)
		if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, text) || source.Len() != len("more") {
			t.Fatalf("%v: got %d bytes of %d, %v", config.Properties, len(got), len(text), err)
		}
	}
}

func FuzzReader(f *testing.F) {
	const window = 4096
	f.Add(compress(f, bytes.Repeat([]byte("one two three, two one! "), 300), oracle.Writer2Config{DictCap: window}))
	f.Add([]byte("\x01\x00\x01hi\x02\x00\x00!\x00"))
	r := new(Reader)
	f.Fuzz(func(t *testing.T, data []byte) {
		r.Reset(bytes.NewReader(data), window)
		got, err := io.ReadAll(io.LimitReader(r, 1<<20))
		if err != nil || len(got) == 1<<20 {
			return
		}
		other, _ := oracle.Reader2Config{DictCap: window}.NewReader2(bytes.NewReader(data))
		if want, err := io.ReadAll(other); err == nil && !bytes.Equal(got, want) {
			t.Fatalf("got %.100q, want %.100q", got, want)
		}
	})
}

func BenchmarkReader(b *testing.B) {
	text, r := mixed(rand.New(rand.NewPCG(1, 1)), 1<<20), new(Reader)
	packed := compress(b, text, oracle.Writer2Config{})
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		r.Reset(bytes.NewReader(packed), 8<<20)
		_, _ = io.Copy(io.Discard, r)
	}
}
