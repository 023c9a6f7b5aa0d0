package flow_test

import (
	"errors"
	"fmt"
	"iter"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/exact"
	"example.com/tuskless/flow"
	"example.com/tuskless/flow/agg"
	"example.com/tuskless/progress"
)

// A trap fails for the line "bad", and notes the line of the code that called it.
type trap struct {
	panics bool
	place  string
}

func (t *trap) check(line string) error {
	if line != "bad" {
		return nil
	}
	_, _, number, _ := runtime.Caller(1)
	if t.place = fmt.Sprint("failure_test.go:", number); t.panics {
		panic("trapped")
	}
	return errors.New("trapped")
}

func TestAFailureNamesTheStageTheRecordAndTheLine(t *testing.T) {
	type (
		lines  = *flow.Dataset[string]
		values = iter.Seq[string]
	)
	keyed := func(d lines) *rows { return flow.KeyBy(d, itself) }
	process := func(check func(string) error) func(*tuskless.Task, values, func(string)) error {
		return func(_ *tuskless.Task, all values, _ func(string)) error {
			for line := range all {
				if err := check(line); err != nil {
					return err
				}
			}
			return nil
		}
	}
	const inFile, atKey = "/in at offset 5", `key "bad"`
	for name, c := range map[string]struct {
		stage, record string
		build         func(d lines, t *trap) lines
	}{
		"TryMap": {"stage 1", inFile, func(d lines, t *trap) lines {
			return flow.TryMap(d, func(s string) (string, error) { return s, t.check(s) })
		}},
		"FlatMap": {"stage 1", inFile, func(d lines, t *trap) lines {
			return flow.FlatMap(d, func(s string, _ func(string)) error { return t.check(s) })
		}},
		"Process": {"stage 1", inFile, func(d lines, t *trap) lines {
			return flow.Process(d, process(func(s string) error { return t.check(s) }))
		}},
		"Process after a shuffle": {"stage 2", atKey, func(d lines, t *trap) lines {
			return flow.Process(flow.Distinct(d), process(func(s string) error { return t.check(s) }))
		}},
		"TryMap after a shuffle": {"stage 2", atKey, func(d lines, t *trap) lines {
			return flow.TryMap(flow.Distinct(d), func(s string) (string, error) { return s, t.check(s) })
		}},
		"TryMap after Keep": {"stage 2", `record "bad"`, func(d lines, t *trap) lines {
			return flow.TryMap(flow.Keep(d), func(s string) (string, error) { return s, t.check(s) })
		}},
		"MapGroups": {"stage 2", atKey, func(d lines, t *trap) lines {
			return flow.Keys(flow.MapGroups(keyed(d), func(key string, _ values) (int, error) { return 0, t.check(key) }))
		}},
		"FlatMapGroups": {"stage 2", atKey, func(d lines, t *trap) lines {
			return flow.FlatMapGroups(keyed(d), func(key string, _ values, _ func(string)) error { return t.check(key) })
		}},
		"CoGroup": {"stage 3", atKey, func(d lines, t *trap) lines {
			return flow.Keys(flow.CoGroup(keyed(d), keyed(d), func(key string, _, _ values) (int, error) { return 0, t.check(key) }))
		}},
		"a side of a join": {"stage 3", atKey, func(d lines, t *trap) lines {
			side := flow.MapGroups(keyed(d), func(key string, _ values) (int, error) { return 0, t.check(key) })
			return flow.Keys(flow.Join(keyed(d), side))
		}},
	} {
		for _, panics := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " ", panics), func(t *testing.T) {
				fsys, trap := memoryWith(t, "/in", "able\nbad\ncalm\n"), &trap{panics: panics}
				_, err := runOnLines(t, tuskless.Options{Storage: fsys}, func(_ *flow.Pipeline, d lines) error {
					return flow.WriteText(c.build(d, trap).Named("checking"), "/out")
				})
				if wantError(t, err, c.stage+" (checking, ", c.record, trap.place, "trapped"); strings.Count(fmt.Sprint(err), c.record) > 1 {
					t.Errorf("the error repeats the record: %v", err)
				}
				wantEntries(t, fsys, "/", "in")
			})
		}
	}
}

func TestAFailureNamesARecordThatTheProgramGave(t *testing.T) {
	_, err := runOnLines(t, tuskless.Options{Storage: memoryWith(t)}, func(p *flow.Pipeline, _ *flow.Dataset[string]) error {
		return flow.WriteText(flow.TryMap(flow.From(p, "1", "x"), strconv.Atoi), "/out")
	})
	if wantError(t, err, `record "x"`); strings.Contains(fmt.Sprint(err), "--find-bad-record") {
		t.Errorf("the error advises a search of no file: %v", err)
	}
}

func TestBadRecordsAreFoundAndSkipped(t *testing.T) {
	run := func(options tuskless.Options) (tuskless.Result, error) {
		return runOnLines(t, options, func(_ *flow.Pipeline, lines *flow.Dataset[string]) error {
			parsed := flow.TryMap(lines, strconv.Atoi)
			inverted := flow.Map(parsed, func(n int) int { return 6 / n })
			return errors.Join(flow.WriteText(parsed, "/out/parsed"), flow.WriteText(flow.Distinct(inverted), "/out"))
		})
	}
	fsys := memoryWith(t, "/in", "1\nx\n0\n3\n")
	_, err := run(tuskless.Options{Storage: fsys})
	wantError(t, err, "--find-bad-record")
	_, err = run(tuskless.Options{Storage: fsys, FindBadRecord: true})
	wantError(t, err, "the bad record is in /in", `: "x"`)

	result, err := run(tuskless.Options{Storage: fsys, SkipBadRecords: true})
	must(t, err)
	wantParts(t, fsys, "/out/parsed", "1\n0\n3\n")
	wantParts(t, fsys, "/out", "2\n6\n")
	if logs := texts(t, fsys, "/out/_logs/skip", ""); strings.Join(logs, "|") != "x\n|x\n0\n" || result.Counters[progress.MapSkippedRecords] != 3 {
		t.Errorf("the skipped records are %q, and the counters %v", logs, result.Counters)
	}
}

func TestWhatCannotWorkIsRefusedBeforeAnyTask(t *testing.T) {
	type lines = *flow.Dataset[string]
	type total struct{ Sum exact.Sum }
	bySum := func(d lines) *flow.Dataset[flow.Pair[total, string]] {
		return flow.KeyBy(d, func(string) total { return total{} })
	}
	for step, c := range map[string]struct {
		cause string
		build func(lines) error
	}{
		"GroupByKey": {"exact.Sum", func(d lines) error {
			return flow.WriteText(flow.Map(flow.GroupByKey(bySum(d)), func(flow.Pair[total, []string]) int { return 0 }), "/out")
		}},
		"Broadcast": {"exact.Sum", func(d lines) error { _, err := flow.Broadcast(bySum(d)); return err }},
		"Collect": {"chan int has no encoding", func(d lines) error {
			_, err := flow.Collect(flow.Map(d, func(string) chan int { return nil }))
			return err
		}},
		"Combine": {"Merge", func(d lines) error {
			return flow.WriteText(flow.Combine(flow.KeyBy(d, itself), agg.Aggregate[string, string, string]{}), "/out")
		}},
	} {
		result, err := runOnLines(t, tuskless.Options{Storage: memoryWith(t, "/in", "a\n")}, func(_ *flow.Pipeline, d lines) error {
			return c.build(flow.Map(d, func(line string) string {
				t.Errorf("%s: a task ran", step)
				return line
			}))
		})
		if wantError(t, err, step+" at failure_test.go:", c.cause); len(result.Counters) > 0 {
			t.Errorf("%s: the counters are %v", step, result.Counters)
		}
	}
}

func TestTooMuchIsNotBroughtBack(t *testing.T) {
	type pairs = *flow.Dataset[flow.Pair[int, int]]
	for step, action := range map[string]func(pairs) error{
		"Collect":   func(d pairs) error { _, err := flow.Collect(d); return err },
		"Broadcast": func(d pairs) error { _, err := flow.Broadcast(d); return err },
	} {
		_, err := runOnLines(t, tuskless.Options{Storage: memoryWith(t), Memory: 1 << 20}, func(p *flow.Pipeline, _ *flow.Dataset[string]) error {
			return action(numbers(p, 10_000, func(i int) flow.Pair[int, int] { return flow.KV(i, i) }))
		})
		wantError(t, err, step+" at failure_test.go:", "10000 records", "128KiB", "--memory")
	}
}

func TestATableHasEachKeyOnce(t *testing.T) {
	_, err := runOnLines(t, tuskless.Options{Storage: memoryWith(t, "/in", "a\nb\na\n")}, func(_ *flow.Pipeline, lines *flow.Dataset[string]) error {
		_, err := flow.Broadcast(flow.KeyBy(lines, itself))
		return err
	})
	wantError(t, err, "Broadcast at failure_test.go:", `the key "a" comes twice`)
}

func TestASecondWalkOfAGroupIsRefused(t *testing.T) {
	_, err := runOnLines(t, tuskless.Options{Storage: memoryWith(t, "/in", "a\n")}, func(_ *flow.Pipeline, lines *flow.Dataset[string]) error {
		return flow.WriteText(flow.MapGroups(flow.KeyBy(lines, itself), func(_ string, values iter.Seq[string]) (int, error) {
			return len(firstOf(values, 9)) + len(firstOf(values, 9)), nil
		}), "/out")
	})
	wantError(t, err, `key "a"`, "only once")
}
