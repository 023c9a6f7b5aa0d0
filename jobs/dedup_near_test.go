package jobs

import (
	"encoding/json"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/format/catalog"
	"example.com/tuskless/input"
	"example.com/tuskless/internal/testkit/short"
)

var plantedPairs = flag.Int("pairs", 100, "the pairs of each kind and similarity that TestNearOnPlantedPairs plants")

// keptFor returns, for each line of JSON, the number of the line that is kept for it.
func keptFor(t *testing.T, lines []string, same Sameness, options tuskless.Options) []int {
	t.Helper()
	dir := t.TempDir()
	defer os.RemoveAll(dir)
	var text []byte
	lineAt, kept := map[int]int{}, make([]int, len(lines))
	for i, line := range lines {
		lineAt[len(text)], kept[i] = i, i
		text = append(append(text, line...), '\n')
	}
	if err := os.WriteFile(dir+"/in.jsonl", text, 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := Dedup(catalog.Options{}, same)(t.Context(), tuskless.Paths{Inputs: []string{dir + "/in.jsonl"}, Output: dir + "/out"}, options); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(partsIn(t, dir+"/out/_logs/duplicates")) {
		var entry struct {
			Offset int
			Kept   int `json:"kept_offset"`
		}
		if err := json.Unmarshal([]byte(line), &entry); err != nil {
			t.Fatal(err)
		}
		kept[lineAt[entry.Offset]] = lineAt[entry.Kept]
	}
	var want strings.Builder
	for i, line := range lines {
		if kept[i] == i {
			want.WriteString(line + "\n")
		}
	}
	if partsIn(t, dir+"/out") != want.String() {
		t.Error("the output is not the input less the rows in the log")
	}
	return kept
}

func partsIn(t *testing.T, folder string) string {
	paths, _ := filepath.Glob(folder + "/part-*")
	var all []byte
	for _, path := range paths {
		part, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, part...)
	}
	return string(all)
}

// A document is the numbers of its words.
type document []int32

func randomDocument(r *rand.Rand, words int) document {
	d := make(document, words)
	for i := range d {
		d[i] = r.Int32N(20_000)
	}
	return d
}

func (d document) asRow(han bool) string {
	text := []byte(`{"text":"`)
	for _, word := range d {
		if han {
			text = append(text, string('一'+word)...)
		} else {
			text = append(text, byte('a'+word%26), byte('a'+word/26%26), byte('0'+word/676%10), byte('0'+word/6760), ' ')
		}
	}
	return string(text) + `"}`
}

func (d document) shingles() map[[5]int32]bool {
	set := make(map[[5]int32]bool, len(d))
	for i := range len(d) - 4 {
		set[[5]int32(d[i:])] = true
	}
	return set
}

func jaccard(a, b map[[5]int32]bool) float64 {
	shared := 0
	for shingle := range a {
		if b[shingle] {
			shared++
		}
	}
	return float64(shared) / float64(len(a)+len(b)-shared)
}

// Run with -v -pairs N, this prints the figures that the manual gives.
func TestNearOnPlantedPairs(t *testing.T) {
	short.Skip(t)
	r := rand.New(rand.NewPCG(1, 1))
	for _, threshold := range []float64{0.5, 0.7, 0.8, 0.9} {
		for _, kind := range []struct {
			name        string
			least, most int // shingles
			han         bool
			boilerplate bool // makes any two documents 0.15 less similar than the threshold
		}{
			{name: "short", least: 20, most: 60},
			{name: "long", least: 400, most: 1200},
			{name: "Han", least: 50, most: 400, han: true},
			{name: "boilerplate", least: 300, most: 300, boilerplate: true},
		} {
			// Two documents of n shingles have a given similarity if they share this many.
			shared := func(n int, similarity float64) float64 { return float64(2*n) * similarity / (1 + similarity) }
			var common document
			if kind.boilerplate {
				common = randomDocument(r, int(shared(kind.most, threshold-0.15))+4)
			}
			offsets := []float64{0.1, 0.02, -0.05, -0.15}
			var lines []string
			for i := range *plantedPairs * len(offsets) {
				n, offset := kind.least+r.IntN(kind.most-kind.least+1), offsets[i%len(offsets)]
				same := int(shared(n, threshold+offset))
				if offset > 0 {
					same = min(int(math.Ceil(shared(n, threshold+offset))), n)
				}
				a := slices.Concat(common, randomDocument(r, n+4-len(common)))
				b := slices.Concat(a[:same+4], randomDocument(r, n-same))
				if exact := jaccard(a.shingles(), b.shingles()); math.Abs(exact-threshold-offset) > 1.0/float64(n)*2 {
					t.Fatalf("a pair that should have a similarity of %v has %v", threshold+offset, exact)
				}
				lines = append(lines, a.asRow(kind.han), strings.Replace(b.asRow(kind.han), `:"`, `:" `, 1)) // never an exact copy
			}

			linked, strangers := make([]float64, len(offsets)), 0
			for i, kept := range keptFor(t, lines, Sameness{Near: threshold}, tuskless.Options{}) {
				if i%2 == 1 && kept == i-1 {
					linked[i/2%len(offsets)]++
				} else if kept != i {
					strangers++
				}
			}
			report := t.Logf
			if linked[0] < 0.99*float64(*plantedPairs) || linked[len(offsets)-1] > 0 || strangers > 0 {
				report = t.Errorf
			}
			report("%v, %s: of %d pairs at each of %+v from it, %v are linked, and %d other rows", threshold, kind.name, *plantedPairs, offsets, linked, strangers)
		}
	}
}

// Each document is new, or an edit or a copy of an earlier one, so that sets are trees of all shapes.
func TestNearOnFamilies(t *testing.T) {
	const threshold = 0.7
	r := rand.New(rand.NewPCG(2, 2))
	var documents []document
	for i := range 400 {
		d := randomDocument(r, 100)
		if i%40 != 0 {
			copy(d, documents[i-1-r.IntN(min(i%40, 4))])
			for range r.IntN(3) * r.IntN(4) {
				d[r.IntN(len(d))] = r.Int32N(20_000)
			}
		}
		documents = append(documents, d)
	}
	order := r.Perm(len(documents))
	lines, shingles := make([]string, len(order)), make([]map[[5]int32]bool, len(order))
	for i, d := range documents {
		lines[order[i]], shingles[order[i]] = d.asRow(false), d.shingles()
	}
	same := Sameness{By: []string{"text"}, Near: threshold}
	kept := keptFor(t, lines, same, tuskless.Options{Threads: 1})

	sets := make([]int, len(lines)) // each row's first row, by the exact similarities
	for i := range sets {
		sets[i] = i
	}
	for i, a := range order {
		for _, b := range order[i/40*40 : i] {
			similarity := jaccard(shingles[a], shingles[b])
			if similarity >= threshold+0.1 && kept[a] != kept[b] {
				t.Errorf("rows %d and %d have a similarity of %v, and are in different sets", a, b, similarity)
			}
			if first, other := min(sets[a], sets[b]), max(sets[a], sets[b]); similarity >= threshold {
				for j := range sets {
					if sets[j] == other {
						sets[j] = first
					}
				}
			}
		}
	}
	for i, first := range kept {
		if first > i || kept[first] != first || sets[first] != sets[i] {
			t.Errorf("row %d is removed for row %d, which is not the first of its set", i, first)
		}
	}
	if other := keptFor(t, lines, same, tuskless.Options{Threads: 3, Memory: 64 << 20, Input: input.Settings{MaxSplit: 9000}}); !slices.Equal(other, kept) {
		t.Error("the sets depend on the threads, memory or splits")
	}
}

func TestNearOnShortTextsAndNulls(t *testing.T) {
	var lines []string
	var want []int
	for _, row := range []struct {
		line string
		kept int
	}{
		0:  {`{"title":"one two","body":"three four"}`, 0},
		1:  {`{"body":"three four","title":"one two","id":1}`, 0},
		2:  {`{"title":"One two","body":"three four"}`, 2},
		3:  {`{"title":"one","body":"two three four"}`, 3},
		4:  {`{"title":null}`, 4},
		5:  {`{"title":null}`, 5},
		6:  {`{"body":"a b c d e f g h"}`, 6},
		7:  {`{"body":"A b\nc  d","title":"e f g h i"}`, 6}, // four shingles of five
		8:  {`{"body":"A b\nc  d","title":"e f g h i"}`, 6},
		9:  {`{"body":"a b c d e f g"}`, 9}, // three of four
		10: {`{"body":""}`, 10},
		11: {`{"body":" "}`, 11},
	} {
		lines, want = append(lines, row.line), append(want, row.kept)
	}
	if got := keptFor(t, lines, Sameness{By: []string{"body", "title"}, Near: 0.8}, tuskless.Options{}); !slices.Equal(got, want) {
		t.Errorf("the rows kept are %v, want %v", got, want)
	}
}
