package minhash

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"
)

func textOf(words ...string) *Text {
	t := new(Text)
	t.Add([]byte(strings.Join(words, " ")))
	return t
}

func randomWords(r *rand.Rand, count int) []string {
	words := make([]string, count)
	for i := range words {
		word := make([]byte, 3+r.IntN(7))
		for j := range word {
			word[j] = byte('a' + r.IntN(26))
		}
		words[i] = string(word)
	}
	return words
}

// overlapping returns two texts of so many shingles, and their similarity.
func overlapping(r *rand.Rand, shingles, shared int) (a, b *Text, similarity float64) {
	words := randomWords(r, 2*shingles-shared+4)
	return textOf(words[:shingles+4]...), textOf(words[shingles-shared:]...), float64(shared) / float64(2*shingles-shared)
}

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "",
		" \tThe QUICK\r\nbrown  fox, @[`{ ": "the|quick|brown|fox,|@[`{",
		"ÉCOLE\u00a0Привет\u3000ΩΜΕΓΑ":        "école|привет|ωμεγα",
		"東京はGo言語、カナ ไทย 한국어 단어":               "東|京|は|go|言|語|、|カ|ナ|ไ|ท|ย|한국어|단어",
		"caf\xe9 CAF\xe8 \ufffd":              "caf\xe9|caf\xe8|\ufffd",
		"ABCDEFGHIJKLMNOPQRSTUVWXYZ@[`{AZ az": "abcdefghijklmnopqrstuvwxyz@[`{az|az",
	} {
		if got := strings.Join(strings.Fields(string(textOf(text).lowered)), "|"); got != want {
			t.Errorf("%q has the words %q, want %q", text, got, want)
		}
	}
}

func TestWordsHaveOneHashWhereverTheyAre(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	letters := []rune("aaaaaaaaaaaaaaaaaaAbÉé  \n")
	hashOf, wordOf := map[string]uint64{}, map[uint64]string{}
	var text Text
	for range 2000 {
		runes := make([]rune, r.IntN(300))
		for i := range runes {
			runes[i] = letters[r.IntN(len(letters))]
		}
		text.Reset()
		text.Add([]byte(string(runes)))
		words, hashes := strings.Fields(strings.Map(unicode.ToLower, string(runes))), text.words(signatureSeed)
		if len(hashes) != len(words) {
			t.Fatalf("%q has %d words, want %d", string(runes), len(hashes), len(words))
		}
		for i, word := range words {
			if _, seen := hashOf[word]; !seen && wordOf[hashes[i]] == "" {
				hashOf[word], wordOf[hashes[i]] = hashes[i], word
			}
			if hashOf[word] != hashes[i] || wordOf[hashes[i]] != word {
				t.Fatalf("%q has a second hash, or that of %q", word, wordOf[hashes[i]])
			}
		}
	}
}

func TestSignatureIsOfTheSetOfShingles(t *testing.T) {
	scheme := NewScheme(0.8)
	if bands := textOf("just these four words").Signature(scheme).Bands; len(bands) != 0 {
		t.Errorf("four words have %d bands", len(bands))
	}
	twice, often := textOf(strings.Repeat("a b c d e f ", 2)).Signature(scheme), textOf(strings.Repeat("A b c d e f\n", 100_000)).Signature(scheme)
	if len(twice.Bands) != scheme.bands || !slices.Equal(twice.Bands, often.Bands) || twice.Bits != often.Bits {
		t.Errorf("repeats changed the signature from %v to %v", twice, often)
	}
}

func TestSchemesFindPairsAboveTheThreshold(t *testing.T) {
	for percent := range 101 {
		threshold := max(float64(percent)/100, 1e-9)
		s := NewScheme(threshold)
		missed := math.Pow(1-math.Pow(min(threshold+0.1, 1), float64(s.rows)), float64(s.bands))
		if s.rows < 1 || s.bands < 1 || s.rows*s.bands > bins || missed > 1e-5 {
			t.Errorf("at %v, %+v misses %v", threshold, s, missed)
		}
	}
}

func TestBandsAndBitsAgreeAsTheoryHasIt(t *testing.T) {
	const pairs = 500
	r, scheme := rand.New(rand.NewPCG(2, 2)), NewScheme(0.7)
	for _, shingles := range []int{9, 90, 1800} {
		var shared, distance, similarity float64
		for range pairs {
			var a, b *Text
			a, b, similarity = overlapping(r, shingles, shingles*8/9)
			x, y := a.Signature(scheme), b.Signature(scheme)
			distance += float64(x.distance(&y.Fingerprint)) / pairs
			for i := range x.Bands {
				shared += float64(oneIf(x.Bands[i] == y.Bands[i])) / float64(pairs*scheme.bands)
			}
		}
		if want := math.Pow(similarity, float64(scheme.rows)); math.Abs(shared-want) > 0.02 {
			t.Errorf("with %d shingles, %.3f of bands are shared, want %.3f", shingles, shared, want)
		}
		if want := bins * (1 - similarity) / 2; math.Abs(distance-want) > 1 {
			t.Errorf("with %d shingles, %.1f bits differ, want %.1f", shingles, distance, want)
		}
	}
}

func TestSimilarity(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 300 {
		shingles := 1 + r.IntN(2000)
		a, b, want := overlapping(r, shingles, r.IntN(shingles+1))
		if r.IntN(2) == 0 { // one is part of the other
			words := randomWords(r, 2004)
			a, b, want = textOf(words[:shingles+4]...), textOf(words...), float64(shingles)/2000
			shingles = 2000
		}
		x, y := a.AppendSketch(nil), b.AppendSketch(nil)
		if got := x.Similarity(y); got != y.Similarity(x) || math.Abs(got-want) > 0.08 || shingles < sketchSize && got != want {
			t.Errorf("with %d shingles the similarity is %v, want %v", shingles, got, want)
		}
	}
}

func TestBucket(t *testing.T) {
	r, scheme := rand.New(rand.NewPCG(4, 4)), NewScheme(0.8)
	var bucket Bucket[string]
	add := func(id string, words ...string) Nearest[string] {
		return bucket.Add(id, textOf(words...).Signature(scheme).Fingerprint)
	}
	page := randomWords(r, 400)

	bucket.Reset(scheme)
	add("short", append(page, randomWords(r, 20)...)...)
	for i := range 2 * window {
		if nearest := add(fmt.Sprint(i), append(page, randomWords(r, 200)...)...); len(nearest) > MostCandidates {
			t.Fatalf("a text has %d candidates", len(nearest))
		}
	}
	if nearest := add("last", append(page, randomWords(r, 20)...)...); len(nearest) == 0 || nearest[0].ID != "short" || len(bucket.ids) != window {
		t.Errorf("of %d pages with the same boilerplate, the candidates are %v", len(bucket.ids), nearest)
	}

	bucket.Reset(scheme)
	add("first", page...)
	for i := range 100 {
		if nearest := add(fmt.Sprint(i), append(page, fmt.Sprint(i))...); len(nearest) != 1 || nearest[0].ID != "first" {
			t.Fatalf("a near copy's candidates are %v, want only the first", nearest)
		}
	}
}

func TestNothingIsAllocated(t *testing.T) {
	words, scheme := []byte(strings.Join(randomWords(rand.New(rand.NewPCG(5, 5)), 600), " ")+" 東京"), NewScheme(0.8)
	var text Text
	var sketch Sketch
	if count := testing.AllocsPerRun(10, func() {
		text.Reset()
		text.Add(words)
		text.Signature(scheme)
		sketch = text.AppendSketch(sketch[:0])
	}); count > 0 {
		t.Errorf("a text takes %v allocations", count)
	}
}

func BenchmarkText(b *testing.B) {
	r, scheme := rand.New(rand.NewPCG(6, 6)), NewScheme(0.8)
	for _, words := range []int{10, 500} {
		texts := make([][]byte, 256) // too many for a processor to learn their branches
		for i := range texts {
			texts[i] = []byte(strings.Join(randomWords(r, words), " "))
		}
		var text Text
		var sketch Sketch
		measure := func(name string, step func()) {
			b.Run(fmt.Sprint(name, "/", words), func(b *testing.B) {
				b.SetBytes(int64(len(texts[0])))
				for i := 0; b.Loop(); i++ {
					text.Reset()
					text.Add(texts[i%len(texts)])
					step()
				}
			})
		}
		measure("Signature", func() { text.Signature(scheme) })
		measure("Sketch", func() { sketch = text.AppendSketch(sketch[:0]) })
	}
}
