package main

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"testing"
)

// Each check must pass a right output and catch each kind of wrong one.
func TestMeasure(t *testing.T) {
	parts := func(first, second string) string {
		return `mkdir "$OUT"; cd "$OUT"; echo x >_SUCCESS; printf '` + first + `' >part-0; printf '` + second + `' >part-1`
	}
	tests := []struct {
		name, want string
		row        row
	}{
		{"same bytes", "", row{ours: parts(`a\n`, `b\nc\n`), check: sameBytes}},
		{"other order", "another order", row{ours: parts(`b\n`, `a\nc\n`), check: sameBytes}},
		{"other line end", "differ", row{ours: parts(`a\n`, `b\nc`), check: sameBytes}},
		{"no output", "no output", row{ours: parts(``, ``), check: sameBytes}},
		{"sorted parts", "", row{ours: parts(`b\n`, `a\nc\n`), check: sameSortedLines}},
		{"unsorted part", "not sorted", row{ours: parts(`b\n`, `c\na\n`), check: sameSortedLines}},
		{"repeated line", "differ", row{ours: parts(`a\nb\n`, `b\nc\n`), check: sameSortedLines}},
		{"total order", "", row{ours: parts(`a\nb\n`, `c\n`), check: inputSorted}},
		{"no total order", "not sorted", row{ours: parts(`b\n`, `a\nc\n`), check: inputSorted}},
		{"lost line", "differ", row{ours: parts(`a\n`, `c\n`), check: inputSorted}},
		{"as a command", "", row{ours: parts(`c\n`, ``), check: sameAs(`head -n1 "$IN"`)}},
		{"not as a command", "differ", row{ours: parts(`a\n`, ``), check: sameAs(`head -n1 "$IN"`)}},
		{"tidied", "", row{ours: parts(`A\n`, `B\nC\n`), check: tidied("tr a-z A-Z", sameBytes)}},
		{"wrong the second time", "differ", row{ours: `if mkdir "$TMPDIR/again"; then sort; else echo a; fi <"$IN" >"$OUT"`, check: sameBytes}},
		{"failed pipe", "exit status 1", row{ours: `false | cat`, check: sameBytes}},
		{"too much memory", "over the limit", row{ours: parts(`a\n`, `b\nc\n`), check: sameBytes, maxPeak: 100 << 10}},
	}
	m := testMachine(t)
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			test.row.peers = []peer{{name: "sort", command: `sort "$IN" >"$OUT"`}}
			_, err := play(m, test.row, 2)
			if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
				t.Errorf("got error %v, want %q", err, test.want)
			}
		})
	}
}

func testMachine(t *testing.T) *machine {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	m, err := newMachine(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func play(m *machine, r row, runs int) (rowResult, error) {
	r.input = dataset{name: "letters", command: `printf 'c\na\nb\n' >"$OUT"`}
	c, err := prepare(m, r, variant{Scale: 1})
	if err == nil {
		err = c.measure(runs)
	}
	return c.result, err
}

func TestSlowRivalsDropOutAndEqualBytesAreCheckedOnce(t *testing.T) {
	claims := func(seconds string) peer {
		return peer{command: `sort "$IN" >"$OUT"; printf ` + seconds + ` >"$OUT.seconds"`, timesItself: true}
	}
	checks := 0
	result, err := play(testMachine(t), row{
		ours: `sort "$IN" >"$OUT"`, peers: append(fastestOf(1, claims("1.6"), claims("1.4"), claims("1"), claims("1.1")), claims("9")),
		check: func(r round) error { checks++; return sameBytes(r) },
	}, 4)
	var runs []int
	for _, tool := range result.Tools {
		runs = append(runs, len(tool.Seconds))
	}
	if want := []int{4, 1, 2, 4, 4, 4}; err != nil || checks != 1 || !slices.Equal(runs, want) {
		t.Errorf("got runs %v, %d checks and error %v; want %v and one check", runs, checks, err, want)
	}
}

func TestPublish(t *testing.T) {
	tool := func(name string, rival bool, seconds ...float64) toolResult {
		return toolResult{Name: name, Rival: rival, Target: 2, Seconds: seconds, CPUSeconds: seconds, PeakBytes: []int64{mebibyte, 3 * mebibyte}}
	}
	result := rowResult{Name: "join", Input: "text", Tools: []toolResult{
		tool("ours", false, 9, 1, 2), tool("apart", false, 8), tool("slow", true, 5, 3), tool("fast", true, 3, 2, 4),
	}}
	result.Tools[3].Version = "1.2"
	t.Chdir(t.TempDir())
	load := func() report {
		saved, err := loadReport("results", variant{Seed: 7, Scale: 1})
		if err != nil {
			t.Fatal(err)
		}
		return saved
	}
	for _, next := range []rowResult{{Name: "join", Error: "an earlier try"}, result, {Name: "dedup", Tools: result.Tools[:1]}} {
		saved := load()
		if err := saved.add(next, "results"); err != nil {
			t.Fatal(err)
		}
	}
	if err := cmp.Or(os.WriteFile("page", []byte(tableMark+tableMark), 0o666), load().publish("page", "chart")); err != nil {
		t.Fatal(err)
	}
	page, _ := os.ReadFile("page")
	for _, want := range []string{
		"| `join` | text | 2 (1–9) | 3 | fast | 3 (2–4) | 3 | 1.5 | 2, **missed** | slow 4 |\n" +
			"| | | | | apart | 8 (one run) | 3 | 4 | 2 |  |\n| `dedup` |",
		"Seed 7", "Peers: fast 1.2.", "Not measured: `wordcount`, ",
	} {
		if !strings.Contains(string(page), want) {
			t.Errorf("the page lacks %q:\n%s", want, page)
		}
	}
}
