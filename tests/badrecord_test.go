package tests

import (
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/tuskless"
	"example.com/tuskless/input"
	"example.com/tuskless/internal/testkit/short"
	"example.com/tuskless/progress"
	"example.com/tuskless/storage"
)

// batchJob has a mapper that, like a script, reads ahead of the record that it
// works on. It counts the records that it is fed.
func batchJob(fed *int, work func(c *textContext, lines []string) error) *textJob {
	job := linesJob(nil)
	job.Input = tuskless.Map([]string{"/in"}, input.Text{}, func(c *textContext, records iter.Seq2[int64, []byte]) error {
		var lines []string
		for _, line := range records {
			lines = append(lines, string(line))
		}
		*fed += len(lines)
		return work(c, lines)
	})
	return job
}

func refuseBad(c *textContext, lines []string) error {
	for _, line := range lines {
		if strings.HasPrefix(line, "bad") {
			return errors.New("no good")
		}
		c.Count("lines", "good", 1)
		c.Emit(line, "")
	}
	return nil
}

func numbered(count int, isBad func(int) bool) (all, good, bad string) {
	var texts [3]strings.Builder
	for i := range count {
		if isBad(i) {
			fmt.Fprintf(&texts[0], "bad%05d\n", i)
			fmt.Fprintf(&texts[2], "bad%05d\n", i)
		} else {
			fmt.Fprintf(&texts[0], "row%05d\n", i)
			fmt.Fprintf(&texts[1], "row%05d\t\n", i)
		}
	}
	return texts[0].String(), texts[1].String(), texts[2].String()
}

func TestFindBadRecord(t *testing.T) {
	const records = 20_000
	for _, bad := range []int{0, 1, 31, 32, 12_345, records - 1} {
		text, _, _ := numbered(records, func(i int) bool { return i == bad || i == records-1 })
		var fed int
		job, options := batchJob(&fed, refuseBad), tuskless.Options{Storage: memoryWith(t, "/in", text)}
		_, err := run(t, job, options)
		wantError(t, err, "no good", "--find-bad-record")

		fed, options.FindBadRecord = 0, true
		_, err = run(t, job, options)
		wantError(t, err, "no good", fmt.Sprintf(`/in at offset %d: "bad%05d"`, 9*bad, bad))
		if fed > 6*records {
			t.Errorf("the mapper was fed %d records to find number %d", fed, bad)
		}
	}
}

func TestOnlyTheGuiltyRecordIsBlamed(t *testing.T) {
	text, _, _ := numbered(500, func(i int) bool { return i == 400 })
	for name, c := range map[string]struct {
		work func(*textContext, []string) error
		want string
	}{
		"needs its header": {func(c *textContext, lines []string) error {
			if len(lines) == 0 || lines[0] != "row00000" {
				return errors.New("no header")
			}
			return refuseBad(c, lines)
		}, `"bad00400"`},
		"remembers": {func(_ *textContext, lines []string) error {
			if all := strings.Join(lines, " "); strings.Contains(all, "row00100") && strings.Contains(all, "row00300") {
				return errors.New("a clash")
			}
			return nil
		}, `"row00300"`},
		"always fails": {func(*textContext, []string) error { return errors.New("broken") }, "also fails with no input"},
		"hangs": {func(c *textContext, lines []string) error {
			if len(lines) > 1 {
				<-c.Done()
			}
			return nil
		}, `"row00001"`},
	} {
		t.Run(name, func(t *testing.T) {
			options := tuskless.Options{Storage: memoryWith(t, "/in", text), FindBadRecord: true}
			if name == "hangs" {
				options.Timeout, options.Map.MaxAttempts = 200*time.Millisecond, 1
			}
			_, err := run(t, batchJob(new(int), c.work), options)
			wantError(t, err, c.want)
		})
	}
}

func TestSkipsExactlyTheBadRecords(t *testing.T) {
	for seed := range short.Count(uint64(30)) {
		random := rand.New(rand.NewPCG(seed, 0))
		rarity := 1 + random.IntN(1<<random.IntN(9))
		text, good, bad := numbered(1+random.IntN(300), func(int) bool { return random.IntN(rarity) == 0 })
		fsys := memoryWith(t, "/in", text)
		result, err := run(t, batchJob(new(int), refuseBad), tuskless.Options{
			Storage: fsys, SkipBadRecords: true, Threads: 1, Memory: 1 << 20,
			Input: input.Settings{Maps: 1 + random.IntN(3)}, Reducers: []int{1, tuskless.MapOnly}[seed%2],
		})
		must(t, err)
		var saved strings.Builder
		for info, err := range storage.Walk(t.Context(), fsys, "/out/_logs/skip") {
			if err == nil {
				saved.WriteString(read(t, fsys, info.Path))
			}
		}
		if got := strings.Join(parts(t, fsys, "/out"), ""); got != good || saved.String() != bad {
			t.Fatalf("seed %d: the output is %q and the saved records are %q, from %q", seed, got, &saved, text)
		}
		if counters := result.Counters; counters[progress.MapSkippedRecords] != int64(strings.Count(bad, "\n")) ||
			counters.Get("lines", "good") != int64(strings.Count(good, "\n")) {
			t.Fatalf("seed %d: the counters are %v", seed, counters)
		}
	}
}

// A trial shows a mapper less than the task does, which may kill it too.
func TestRecordsThatFailOnlyInATrialAreNotSkipped(t *testing.T) {
	text, _, bad := numbered(500, func(i int) bool { return i == 400 })
	for name, c := range map[string]struct {
		isContent func(lines []string) bool
		refusal   string
	}{
		"looks far back": {isContent: func(lines []string) bool {
			return !slices.Contains(lines, "row00390") || slices.Contains(lines, "row00100")
		}},
		"needs a row after its header": {func(lines []string) bool { return len(lines) != 1 }, "no one record"},
		"reads four lines at a time":   {func(lines []string) bool { return len(lines)%4 == 0 }, "no one record"},
	} {
		t.Run(name, func(t *testing.T) {
			fsys := memoryWith(t, "/in", text)
			_, err := run(t, batchJob(new(int), func(task *textContext, lines []string) error {
				if !c.isContent(lines) {
					return errors.New("something is missing")
				}
				return refuseBad(task, lines)
			}), tuskless.Options{Storage: fsys, SkipBadRecords: true})
			if c.refusal != "" {
				wantError(t, err, c.refusal)
				return
			}
			must(t, err)
			if got := read(t, fsys, "/out/_logs/skip/part-m-00000"); got != bad {
				t.Errorf("%q is skipped, want %q", got, bad)
			}
		})
	}
}

func TestTheLimitOnBadRecords(t *testing.T) {
	short.Skip(t)
	for count, want := range map[int]string{1000: "", 1001: "more than the limit of 1000 bad records"} {
		options := tuskless.Options{Storage: memoryWith(t, "/in", strings.Repeat("bad\n", count)), SkipBadRecords: true}
		if _, err := run(t, batchJob(new(int), refuseBad), options); want == "" {
			must(t, err)
		} else {
			wantError(t, err, want, "no good")
		}
	}
}

func TestDamagedInputIsNeverSkipped(t *testing.T) {
	options := tuskless.Options{Storage: memoryWith(t, "/in", "\x1f\x8b\x08\x00 cut short"), SkipBadRecords: true}
	_, err := run(t, batchJob(new(int), refuseBad), options)
	wantError(t, err, "damaged gzip data")
}
