package jobs

import (
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/tuskless"
)

// A family is a chain of pages, each over 0.9 similar to the one before. Each page has a crowd of copies
// that differ in a word, so most texts settle for a stand-in, and the chain must hold all the same.
func TestNearOnCrowds(t *testing.T) {
	const families, pages, copies, words = 4, 8, 100, 320
	r := rand.New(rand.NewPCG(3, 3))
	edited := func(d document, edits int) document {
		d = slices.Clone(d)
		for range edits {
			d[r.IntN(len(d))] = r.Int32N(20_000)
		}
		return d
	}
	var lines []string
	for range families {
		page := randomDocument(r, words)
		for range pages {
			page = edited(page, 3)
			for i := range copies {
				lines = append(lines, edited(page, min(i, 1)).asRow(false))
			}
		}
	}
	for i, kept := range keptFor(t, lines, Sameness{Near: 0.8}, tuskless.Options{}) {
		if first := i - i%(pages*copies); kept != first {
			t.Fatalf("row %d is removed for row %d, want %d", i, kept, first)
		}
	}
}
