package tests

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"runtime"
	"strings"
	"sync"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/input"
	"example.com/tuskless/internal/testkit/short"
	"example.com/tuskless/output"
	"example.com/tuskless/progress"
	"example.com/tuskless/storage"
)

func TestFailuresNameTheRecord(t *testing.T) {
	errBad := errors.New("bad record")
	each := func(fail func() error) func(*textContext, int64, []byte) error {
		return func(_ *textContext, _ int64, line []byte) error {
			if string(line) == "bad" {
				return fail()
			}
			return nil
		}
	}
	returns, panics := each(func() error { return errBad }), each(func() error { panic(errBad) })
	for name, mapper := range map[string]tuskless.Mapper[int64, []byte, string, string]{
		"error": tuskless.EachRecord(returns), "concurrent error": tuskless.Concurrently(3, returns),
		"panic": tuskless.EachRecord(panics), "concurrent panic": tuskless.Concurrently(3, panics),
	} {
		t.Run(name, func(t *testing.T) {
			fsys := memoryWith(t, "/in", "good\nbad\ngood\n")
			job := linesJob(nil)
			job.Input = tuskless.Map([]string{"/in"}, input.Text{}, mapper)
			_, err := run(t, job, tuskless.Options{Storage: fsys})
			wantError(t, err, "map task 0", "/in at offset 5: ")
			if strings.Contains(name, "panic") {
				wantError(t, err, "job_test.go:")
			}
			if _, ok := errors.AsType[*progress.Failure](err); !ok || !errors.Is(err, errBad) {
				t.Errorf("%v hides its cause", err)
			}
			wantEntries(t, fsys, "/", "in")
		})
	}
}

func TestBadJobsAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(*textJob){
		"has no Input":  func(j *textJob) { j.Input = tuskless.Input[string, string]{} },
		"has no Output": func(j *textJob) { j.Output = tuskless.Output[string, string]{} },
		`Partition chose 2 of 2 reducers for key "a"`: func(j *textJob) {
			j.Reducers, j.Partition = 2, func(string, int) int { return 2 }
		},
		"the combiner stopped before the end": func(j *textJob) {
			j.Combiner = func(*textContext, iter.Seq[*textGroup]) error { return nil }
		},
		`reduce task 0: key "b": panic: no`: func(j *textJob) {
			j.Output = tuskless.Reduce(tuskless.EachGroup(func(_ *textContext, g *textGroup) error {
				if g.Key() == "b" {
					panic("no")
				}
				return nil
			}), output.Text[string, string]{}, "/out")
		},
		"needs a reducer": func(j *textJob) {
			count := func(*tuskless.Context[string, int], iter.Seq[*textGroup]) error { return nil }
			j.Reducers, j.Output = tuskless.MapOnly, tuskless.Reduce(count, output.Text[string, int]{}, "/out")
		},
		"ended by runtime.Goexit": func(j *textJob) {
			j.Input = linesJob(func(*textContext, string) error { runtime.Goexit(); return nil }).Input
		},
		"raise --memory": func(j *textJob) {
			j.Input = linesJob(func(c *textContext, _ string) error { c.Emit("k", strings.Repeat("v", 1<<20)); return nil }).Input
		},
	} {
		fsys, job := memoryWith(t, "/in", "a 1\nb 2\n"), linesJob(emitPair)
		spoil(job)
		_, err := run(t, job, tuskless.Options{Storage: fsys, Memory: 1 << 20})
		wantError(t, err, want)
		wantEntries(t, fsys, "/", "in")
	}
}

func TestExistingOutputIsLeftAlone(t *testing.T) {
	fsys := memoryWith(t, "/in", "a 1\n", "/out/mine", "keep")
	if _, err := run(t, linesJob(emitPair), tuskless.Options{Storage: fsys}); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
	wantEntries(t, fsys, "/out", "mine")
}

func TestFoldOfBorrowedValues(t *testing.T) {
	var text strings.Builder
	for i := range 30_000 {
		fmt.Fprintf(&text, "%d %05d\n", i%2, i*7919%30_000)
	}
	fsys := memoryWith(t, "/in", text.String())
	_, err := run(t, &tuskless.Job[[]byte, []byte]{
		Input: tuskless.Map([]string{"/in"}, input.Text{}, tuskless.EachRecord(
			func(c *tuskless.Context[[]byte, []byte], _ int64, line []byte) error {
				c.Emit(line[:1], line[2:])
				return nil
			})),
		Fold: func(a, b []byte) []byte {
			if bytes.Compare(a, b) > 0 {
				return a
			}
			return b
		},
		Output: tuskless.Write(output.Text[[]byte, []byte]{}, "/out"),
	}, tuskless.Options{Storage: fsys, Memory: 1 << 20})
	must(t, err)
	wantOutput(t, fsys, "0\t29998\n1\t29999\n")
}

func TestCombinerMayChangeKeys(t *testing.T) {
	fsys, job := memoryWith(t, "/in", "b 1\nB 2\na 3\nA 4\n"), linesJob(emitPair)
	job.Combiner = tuskless.EachGroup(func(c *textContext, g *textGroup) error {
		for value := range g.Values() {
			c.Emit(strings.ToLower(g.Key()), value)
		}
		return nil
	})
	_, err := run(t, job, tuskless.Options{Storage: fsys, Reducers: 2})
	must(t, err)
	wantOutput(t, fsys, "a\t4\na\t3\n|b\t2\nb\t1\n")
}

func TestTaskContext(t *testing.T) {
	fsys, job := memoryWith(t, "/in/a", "x\ny\n", "/in/b", "z\n"), linesJob(nil)
	job.Fold = func(a, b string) string { return a + b } // so that the tasks share a batch
	job.Input = tuskless.Map([]string{"/in"}, input.Text{}, tuskless.WithSetup(
		func(c *textContext) (func(int64, []byte) error, func() error, error) {
			c.Status("reading " + c.Split().File.Path)
			folder, err := c.OutputFolder()
			var seen []byte
			return func(_ int64, line []byte) error {
					seen = append(seen, line...)
					c.Count("mine", "lines", 1)
					c.Emit(c.Setting("key"), string(line))
					return nil
				}, func() error {
					return storage.WriteFile(c, c.Storage(), fmt.Sprint(folder, "/side-", c.Attempt().Task.Number), seen)
				}, err
		}))
	var statuses []string
	var last progress.Advanced
	result, err := run(t, job, tuskless.Options{
		Storage: fsys, Threads: 1, Settings: map[string]string{"key": "k"},
		Watch: func(event progress.Event) {
			switch event := event.(type) {
			case progress.Status:
				statuses = append(statuses, event.Text)
			case progress.Advanced:
				last = event
			}
		},
	})
	must(t, err)
	wantOutput(t, fsys, "k\txyz\n")
	got := fmt.Sprintln(statuses, last.Stage, last.Share, read(t, fsys, "/out/side-0"), read(t, fsys, "/out/side-1"))
	if want := "[reading /in/a reading /in/b] reduce 1 xy z\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for name, want := range map[progress.Name]int64{
		{Group: "mine", Counter: "lines"}: 3, progress.MapInputRecords: 3, progress.MapOutputRecords: 3,
		progress.MapOutputBytes: 12, progress.CombineInputRecords: 3, progress.CombineOutputRecords: 1,
		progress.ReduceInputGroups: 1, progress.ReduceOutputRecords: 1, progress.BytesWritten: 6, progress.LaunchedMaps: 2,
	} {
		if got := result.Counters[name]; got != want {
			t.Errorf("%v is %d, want %d", name, got, want)
		}
	}
}

func TestConcurrentlyOverlapsCallsAndKeepsOrder(t *testing.T) {
	text := "first\n" + strings.Repeat("a\nb\nc\n", 50)
	fsys, job := memoryWith(t, "/in", text), linesJob(nil)
	overtaken := make(chan struct{})
	overtake := sync.OnceFunc(func() { close(overtaken) })
	job.Input = tuskless.Map([]string{"/in"}, input.Text{}, tuskless.Concurrently(4, func(c *textContext, _ int64, line []byte) error {
		if string(line) == "first" {
			<-overtaken
		}
		c.Emit(string(line), "")
		overtake()
		return nil
	}))
	_, err := run(t, job, tuskless.Options{Storage: fsys, Reducers: tuskless.MapOnly})
	must(t, err)
	wantOutput(t, fsys, strings.ReplaceAll(text, "\n", "\t\n"))
}

func TestNothingIsAllocatedPerRecord(t *testing.T) {
	short.Skip(t)
	type visit struct {
		User []byte
		Time int64
	}
	const records = 100_000
	var text strings.Builder
	for i := range records {
		fmt.Fprintf(&text, "user%d\n", i)
	}
	for i, fold := range []func(a, b int64) int64{nil, func(a, b int64) int64 { return a + b }, nil} {
		options := tuskless.Options{Storage: memoryWith(t, "/in", text.String()), Reducers: 2, Overwrite: true}
		job := &tuskless.Job[visit, int64]{
			Input: tuskless.Map([]string{"/in"}, input.Text{}, tuskless.EachRecord(
				func(c *tuskless.Context[visit, int64], offset int64, line []byte) error {
					c.Emit(visit{line, offset}, 1)
					return nil
				})),
			Fold: fold, GroupKey: tuskless.By(func(v visit) []byte { return v.User }),
			Output: tuskless.Reduce(tuskless.EachGroup(
				func(c *tuskless.Context[[]byte, int64], g *tuskless.Group[visit, int64]) error {
					var sum int64
					for value := range g.Values() {
						sum += value
					}
					c.Emit(g.Key().User, sum)
					return nil
				}), output.Text[[]byte, int64]{}, "/out"),
		}
		if i == 2 {
			job.Output = tuskless.Write(output.Text[visit, int64]{}, "/out")
		}
		allocations := testing.AllocsPerRun(1, func() {
			_, err := run(t, job, options)
			must(t, err)
		})
		if allocations > records/20 {
			t.Errorf("%v allocations for %d records", allocations, records)
		}
	}
}
