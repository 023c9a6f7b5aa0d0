package csv

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"example.com/tuskless/input"
	"example.com/tuskless/internal/testkit/short"
)

// nastyFile returns a file with two columns, and its rows. Cells look like rows, have
// bare quotes, or read as valid CSV from inside their quotes too.
func nastyFile(random *rand.Rand) (string, table) {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	text, rows := pick("a,b\n", "\ufeff\"a\",\"b\"\r\n", "sep=,\n\na,b\r"), table{}
	for range 1 + random.IntN(6) {
		var cells []string
		for _, end := range []string{",", pick("\n", "\n", "\r\n", "\r\r\n", "\r", "\n\n")} {
			cell := ""
			for range random.IntN(4) {
				cell += pick("x", `"`, ",", "\n", "\r\n", "1,2\n3,4\n5,6\n", `5" nail`, "")
			}
			cells = append(cells, cell)
			if strings.ContainsAny(cell, ",\r\n") || strings.HasPrefix(cell, `"`) || random.IntN(4) == 0 {
				cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
			}
			text += cell + end
		}
		rows = append(rows, cells)
	}
	if random.IntN(3) == 0 {
		text = strings.TrimRight(text, "\r\n")
	}
	return text, rows
}

// readCut reads /in as the splits between the given cuts, with a window of the given
// size. It returns the error of the earliest split that has one.
func readCut(t *testing.T, env input.Env, window int64, cuts ...int64) (table, error) {
	o := anyRows{}.options()
	o.window = window
	file, err := env.Storage.Stat(t.Context(), "/in")
	if err != nil {
		t.Fatal(err)
	}
	all, start := table{}, int64(0)
	for _, end := range append(cuts, file.Size) {
		_, rows, err := readSplit(t, o.format(nil), env, input.Split{File: file, Start: start, Length: end - start})
		if err != nil {
			return nil, err
		}
		all, start = append(all, rows...), end
	}
	return all, nil
}

func guessing(env input.Env) input.Env {
	env.Guess = func(func() error) {}
	return env
}

func TestEveryCutGivesEachRowOnce(t *testing.T) {
	short.Skip(t)
	random, wrong, right := rand.New(rand.NewPCG(1, 2)), 0, 0
	for range 60 {
		text, want := nastyFile(random)
		env, size := store(t, text), int64(len(text))
		noting := env
		noting.Starts = new(input.Starts)
		for cut := int64(1); cut < size; cut++ {
			cuts, window := []int64{cut}, 1+random.Int64N(12)
			if second := cut + 1 + random.Int64N(20); second < size {
				cuts = append(cuts, second)
			}
			for _, env := range []input.Env{env, noting} {
				if got, err := readCut(t, env, window, cuts...); err != nil || !reflect.DeepEqual(got, want) {
					t.Fatalf("%q cut at %d, window %d: got %q, %v; want %q", text, cuts, window, got, err, want)
				}
			}
			switch got, err := readCut(t, guessing(env), window, cuts...); {
			case errors.Is(err, input.ErrWrongCut):
				wrong++
			case err != nil || !reflect.DeepEqual(got, want):
				t.Fatalf("%q cut at %d, guessing by %d bytes: got %q, %v; want %q", text, cuts, window, got, err, want)
			default:
				right++
			}
		}
	}
	if min(wrong, right) < 100 {
		t.Errorf("%d guesses were right and %d wrong; the test needs many of each", right, wrong)
	}
}

func TestBrokenQuotingFailsAtEveryCut(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 30 {
		text, _ := nastyFile(random)
		more, _ := nastyFile(random)
		text += "\n1,\"open\n" + more[strings.Index(more, "b")+2:]
		env := store(t, text)
		_, want := readCut(t, env, 1)
		if want == nil {
			continue // a bare quote closed the cell
		}
		for cut := int64(1); cut < int64(len(text)); cut++ {
			if _, err := readCut(t, env, 1+cut%9, cut); err == nil || err.Error() != want.Error() {
				t.Fatalf("%q cut at %d: got %v, want %v", text, cut, err, want)
			}
		}
	}
}

// A task that fails because it guessed wrongly must not blame the file.
func TestTheSplitThatGuessesWronglyCanTell(t *testing.T) {
	text := "a,b\n1,\"" + strings.Repeat("not a row\n", defaultWindow/5) + "\"\n2,x\n"
	env, cut := store(t, text), int64(len(text)-100)
	file, _ := env.Storage.Stat(t.Context(), "/in")
	split := input.Split{File: file, Start: cut, Length: 100}
	if _, _, err := readSplit(t, anyRows{}, guessing(env), split); !errors.Is(err, input.ErrWrongCut) {
		t.Errorf("with a guess: got %v", err)
	}
	if _, rows, err := readSplit(t, anyRows{}, env, split); err != nil || !reflect.DeepEqual(rows, table{{"2", "x"}}) {
		t.Errorf("with none: got %q, %v", rows, err)
	}
}

// earliestRead notes how far back a file is read.
type earliestRead struct {
	*strings.Reader
	offset int64
}

func (r *earliestRead) ReadAt(p []byte, offset int64) (int, error) {
	r.offset = min(r.offset, offset)
	return r.Reader.ReadAt(p, offset)
}

func TestProofLooksBackNoFurtherThanItMust(t *testing.T) {
	const cut, window, maxRow = 40_000, 100, 1000
	for line, reach := range map[string]int64{"1,2\n": 2 * maxRow, "1,\"x\"\n": window} {
		file := &earliestRead{strings.NewReader(strings.Repeat(line, cut)), cut}
		finder := cutFinder{header{dialect: dialect{',', QuotesYes, maxRow}}, file, window}
		if _, err := finder.prove(cut); err != nil || cut-file.offset > reach {
			t.Errorf("lines of %q: read back %d bytes, with the error %v; want at most %d", line, cut-file.offset, err, reach)
		}
	}
}

// A resumed or cached job may have read the earlier split with more memory.
func TestACutDoesNotDependOnTheBudget(t *testing.T) {
	text := "a,b\n1,\"" + strings.Repeat("not,rows\n", 5000) + "\"\n2,x\n"
	env := store(t, text)
	file, _ := env.Storage.Stat(t.Context(), "/in")
	for _, env.MaxRecord = range []int{1000, 1 << 20} {
		_, rows, err := readSplit(t, anyRows{}, env, input.Split{File: file, Start: 40_000, Length: 100})
		if err != nil || rows != nil {
			t.Errorf("with records of %d bytes, the inside of a cell gave %q, %v", env.MaxRecord, rows, err)
		}
	}
}
