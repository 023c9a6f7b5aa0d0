package scan

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// wordyText has any bytes, and about one space in every so many.
func wordyText(r *rand.Rand, size, every int) []byte {
	text := make([]byte, size)
	for i := range text {
		if text[i] = byte(r.Uint32()); r.IntN(every) == 0 {
			text[i] = spaces[r.IntN(len(spaces))]
		} else if isSpace[text[i]] == 1 {
			text[i] |= 0x80
		}
	}
	return text
}

func TestWordsAreTheFields(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var w, plain Words
	for round := range 1000 {
		text := wordyText(r, []int{0, wordsChunk - 40, 3 * wordsChunk}[round%3]+r.IntN(80), 1+r.IntN(1<<r.IntN(15)))
		if round == 2 {
			text = bytes.Repeat([]byte("a "), wordsChunk-1)
		}
		var got [][]byte
		for rest := text; len(rest) > 0; {
			spans, n := w.Cut(rest)
			for _, s := range spans {
				got = append(got, rest[s[0]:s[1]])
			}
			rest = rest[n:]
		}
		want := bytes.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(spaces, c) })
		if !slices.EqualFunc(got, want, bytes.Equal) {
			t.Fatalf("%q:\n got %q\nwant %q", text, got, want)
		}
		steps := text[:min(len(text), wordsChunk)&^(wordsStep-1)]
		if n := w.list(0, steps, 7); n != plain.listPlain(0, steps, 7) || !slices.Equal(w.spans[:n/2], plain.spans[:n/2]) {
			t.Fatalf("%q: the plain list differs", steps)
		}
	}
}

func BenchmarkWords(b *testing.B) {
	text := wordyText(rand.New(rand.NewPCG(1, 2)), 128<<10, 7)
	b.SetBytes(int64(len(text)))
	var w Words
	for b.Loop() {
		for rest := text; len(rest) > 0; {
			_, n := w.Cut(rest)
			rest = rest[n:]
		}
	}
}
