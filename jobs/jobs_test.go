package jobs

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/input"
)

// agree checks driver against reference on random records and options. With
// inOrder the part files are compared as one text, and else their lines sorted.
func agree(t *testing.T, driver tuskless.Driver, inOrder bool, reference func(records []string) []string) {
	t.Helper()
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		options := tuskless.Options{
			Reducers: 1 + random.IntN(4), Threads: 1 + random.IntN(3), Memory: 16 << 20,
			Input: input.Settings{MaxSplit: 200 + random.Int64N(2000)},
		}
		pieces := []string{"a", "a", "b", "é", " ", "\t", "\f", "\v", "\x00", "\xff", "\u00a0"}
		if seed%2 == 1 {
			options.Input.Delimiter, pieces = "|", append(pieces, "\n", "\r")
		}
		var text strings.Builder
		records := make([]string, seed*40)
		for i := range records {
			for range random.IntN(9) {
				records[i] += pieces[random.IntN(len(pieces))]
			}
			text.WriteString(records[i] + cmp.Or(options.Input.Delimiter, "\n"))
		}

		got, want := run(t, driver, text.String(), options), reference(records)
		if !inOrder {
			got = strings.Join(slices.Sorted(strings.Lines(got)), "")
			slices.Sort(want)
		}
		if got != strings.Join(want, "") {
			t.Errorf("seed %d: got %q, want %q", seed, got, want)
		}
	}
}

func run(t *testing.T, driver tuskless.Driver, text string, options tuskless.Options) string {
	t.Helper()
	in, out := filepath.Join(t.TempDir(), "in"), filepath.Join(t.TempDir(), "out")
	if err := os.WriteFile(in, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := driver(t.Context(), tuskless.Paths{Inputs: []string{in}, Output: out}, options); err != nil {
		t.Fatal(err)
	}
	var all []byte
	parts, _ := filepath.Glob(out + "/part-*")
	for _, part := range parts {
		data, err := os.ReadFile(part)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, data...)
	}
	return string(all)
}

func plainWords(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n\f", r) })
}

func countAll(records []string, find func(string) []string) map[string]int {
	counts := map[string]int{}
	for _, record := range records {
		for _, found := range find(record) {
			counts[found]++
		}
	}
	return counts
}

func TestWordCount(t *testing.T) {
	agree(t, WordCount, false, func(records []string) (lines []string) {
		for word, count := range countAll(records, plainWords) {
			lines = append(lines, fmt.Sprintf("%s\t%d\n", word, count))
		}
		return lines
	})
}

func TestSort(t *testing.T) {
	key := func(record string) string { return strings.Split(record, "\t")[0] }
	agree(t, Sort, true, func(records []string) (lines []string) {
		slices.SortStableFunc(records, func(a, b string) int { return cmp.Compare(key(a), key(b)) })
		for _, record := range records {
			lines = append(lines, record+"\n")
		}
		return lines
	})
}

func TestGrep(t *testing.T) {
	pattern := regexp.MustCompile(`[^a]{0,3}`)
	grep, err := Grep(pattern.String())
	if err != nil {
		t.Fatal(err)
	}
	agree(t, grep, true, func(records []string) (lines []string) {
		counts := countAll(records, func(record string) []string { return pattern.FindAllString(record, -1) })
		delete(counts, "")
		for _, match := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
			return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b))
		}) {
			lines = append(lines, fmt.Sprintf("%d\t%s\n", counts[match], match))
		}
		return lines
	})
}
