package flow_test

import (
	"errors"
	"iter"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/flow/agg"
	"example.com/tuskless/input"
	"example.com/tuskless/internal/testkit/short"
	"example.com/tuskless/output"
	"example.com/tuskless/progress"
)

func countLines(lines *flow.Dataset[string]) *flow.Dataset[flow.Pair[string, int64]] {
	return flow.Combine(flow.KeyBy(lines, itself), agg.Count[string]())
}

func TestAnOutputThatExistsIsRefusedBeforeAnyWork(t *testing.T) {
	fsys := memoryWith(t, "/in", "a\n", "/out/part-00000", "earlier")
	_, err := runOnLines(t, tuskless.Options{Storage: fsys}, func(*flow.Pipeline, *flow.Dataset[string]) error {
		t.Error("the pipeline's function was called")
		return nil
	})
	wantError(t, err, "/out", "exists")
	wantParts(t, fsys, "/out", "earlier")
}

func TestAWrongFolderIsRefused(t *testing.T) {
	for folder, want := range map[string]string{
		"/outer": "not in the pipeline's output", "/out/../x": "not in the pipeline's output", "/out/a/": "written already",
	} {
		fsys := memoryWith(t, "/in", "a\n")
		_, err := runOnLines(t, tuskless.Options{Storage: fsys}, func(_ *flow.Pipeline, lines *flow.Dataset[string]) error {
			return errors.Join(flow.WriteText(lines, "/out/a"), flow.WriteText(lines, folder))
		})
		wantError(t, err, "WriteText at pipeline_test.go:", want)
		wantEntries(t, fsys, "/", "in")
	}
}

func TestNothingIsLeftIfThePipelinesFunctionFails(t *testing.T) {
	for want, end := range map[string]func(*flow.Dataset[string]) error{
		"refused":          func(*flow.Dataset[string]) error { return errors.New("refused") },
		"pipeline_test.go": func(*flow.Dataset[string]) error { panic("oops") },
		"ignored": func(lines *flow.Dataset[string]) error {
			_, _ = flow.Count(flow.TryMap(lines, func(string) (int, error) { return 0, errors.New("ignored") }))
			return nil
		},
	} {
		fsys := memoryWith(t, "/in", "a\n")
		_, err := runOnLines(t, tuskless.Options{Storage: fsys}, func(_ *flow.Pipeline, lines *flow.Dataset[string]) error {
			must(t, flow.WriteText(countLines(lines), "/out/first"))
			return end(lines)
		})
		wantError(t, err, want)
		wantEntries(t, fsys, "/", "in")
	}
}

func TestCountersCoverAllStages(t *testing.T) {
	counted := func(lines *flow.Dataset[string]) *flow.Dataset[string] {
		return flow.Process(lines, func(task *tuskless.Task, lines iter.Seq[string], emit func(string)) error {
			for line := range lines {
				task.Count("test", "lines", 1)
				emit(line)
			}
			return nil
		})
	}
	result, err := runOnLines(t, tuskless.Options{Storage: memoryWith(t, "/in", "a\nb\na\n")}, func(_ *flow.Pipeline, lines *flow.Dataset[string]) error {
		return flow.WriteText(counted(flow.Distinct(counted(lines))), "/out")
	})
	must(t, err)
	if c := result.Counters; c.Get("test", "lines") != 5 || c[progress.MapInputRecords] != 3 || c[progress.BytesWritten] != 4 {
		t.Errorf("the counters are %v", c)
	}
}

func TestKeepComputesOnce(t *testing.T) {
	var calls atomic.Int64
	inPipeline(t, func(p *flow.Pipeline) error {
		kept := flow.Keep(numbers(p, 10, func(int) int64 { return calls.Add(1) }))
		return flow.WriteText(flow.Union(kept, flow.Distinct(kept)), "/out")
	})
	if calls.Load() != 10 {
		t.Errorf("10 records were made in %d calls", calls.Load())
	}
}

func TestPipelinesWithNoOutputRunSideBySide(t *testing.T) {
	fsys := memoryWith(t, "/in", "a\nb\n", "/tmp/other", "")
	var begun, runs sync.WaitGroup
	begun.Add(2)
	for range 2 {
		runs.Go(func() {
			var count int64
			begin := sync.OnceFunc(begun.Done)
			defer begin()
			result, err := defineOnLines(func(_ *flow.Pipeline, lines *flow.Dataset[string]) (err error) {
				begin()
				begun.Wait()
				count, err = flow.Count(lines)
				return err
			}).Run(t.Context(), tuskless.Paths{Inputs: inOut.Inputs}, tuskless.Options{Storage: fsys, TempDir: "/tmp"})
			if err != nil || count != 2 || result.Output != "" {
				t.Errorf("the count is %d, the output %q and the error %v", count, result.Output, err)
			}
		})
	}
	runs.Wait()
	wantEntries(t, fsys, "/tmp", "other")
}

func TestAPipelineWithNoOutputCannotWrite(t *testing.T) {
	_, err := defineOnLines(func(_ *flow.Pipeline, lines *flow.Dataset[string]) error { return flow.WriteText(lines, "") }).
		Run(t.Context(), tuskless.Paths{Inputs: inOut.Inputs}, tuskless.Options{Storage: memoryWith(t, "/in", "a\n")})
	wantError(t, err, "no output folder")
}

func TestAPipelineIsAStepOfAChain(t *testing.T) {
	var firstRuns int
	first := flow.Define("first", func(p *flow.Pipeline, paths tuskless.Paths) error {
		firstRuns++
		return flow.WriteText(flow.Values(countLines(flow.ReadText(p, paths.Inputs))), paths.Output)
	})
	failure := errors.New("not yet")
	second := flow.Define("second", func(p *flow.Pipeline, paths tuskless.Paths) error {
		return errors.Join(flow.WriteText(countLines(flow.ReadText(p, paths.Inputs)), paths.Output), failure)
	})
	fsys := memoryWith(t, "/in", "a\nb\na\nc\n")
	chain, options := tuskless.Chain(first.Run, second.Run), tuskless.Options{Storage: fsys, Resume: true}
	_, err := chain(t.Context(), inOut, options)
	wantError(t, err, "not yet")
	failure = nil
	_, err = chain(t.Context(), inOut, options)
	must(t, err)
	if wantParts(t, fsys, "/out", "1\t2\n2\t1\n"); firstRuns != 1 {
		t.Errorf("the first step ran %d times", firstRuns)
	}
	wantEntries(t, fsys, "/", "in out")
}

// A step's parameters name only some of what it reads.
func TestAChainsStepIsRedoneIfAnyFileThatItReadHasChanged(t *testing.T) {
	first := flow.Define("first", func(p *flow.Pipeline, paths tuskless.Paths) error {
		return flow.WriteText(flow.Distinct(flow.Union(flow.ReadText(p, paths.Inputs), flow.ReadText(p, []string{"/side"}))), paths.Output)
	})
	failure := errors.New("not yet")
	second := flow.Define("second", func(p *flow.Pipeline, paths tuskless.Paths) error {
		return errors.Join(flow.WriteText(flow.ReadText(p, paths.Inputs), paths.Output), failure)
	})
	fsys := memoryWith(t, "/in", "a\n", "/side/1", "b\n")
	chain, options := tuskless.Chain(first.Run, second.Run), tuskless.Options{Storage: fsys, Resume: true}
	_, err := chain(t.Context(), inOut, options)
	wantError(t, err, "not yet")
	writeFiles(t, fsys, "/side/2", "c\n")
	failure = nil
	_, err = chain(t.Context(), inOut, options)
	must(t, err)
	wantParts(t, fsys, "/out", "a\nb\nc\n")
}

func TestAnEmptyDatasetLeavesAFolderThatCanBeRead(t *testing.T) {
	fsys := memoryWith(t, "/in/_SUCCESS", "")
	_, err := runOnLines(t, tuskless.Options{Storage: fsys}, func(_ *flow.Pipeline, lines *flow.Dataset[string]) error {
		return errors.Join(flow.WriteText(lines, "/out/lines"), flow.WriteText(countLines(lines), "/out/counts"))
	})
	must(t, err)
	wantEntries(t, fsys, "/out", "_SUCCESS counts lines")
}

func TestSequenceFilesAreWrittenAndRead(t *testing.T) {
	options := tuskless.Options{Storage: memoryWith(t, "/in", "a\nb\na\n"), Reducers: 3}
	_, err := runOnLines(t, options, func(_ *flow.Pipeline, lines *flow.Dataset[string]) error {
		return flow.WritePairs(countLines(lines), "/out", output.SequenceFile[string, int64]{})
	})
	must(t, err)
	_, err = flow.Define("read", func(p *flow.Pipeline, paths tuskless.Paths) error {
		return flow.WriteText(flow.ReadPairs(p, paths.Inputs, input.SequenceFile[string, int64]{}), paths.Output)
	}).Run(t.Context(), tuskless.Paths{Inputs: []string{"/out"}, Output: "/text"}, options)
	must(t, err)
	wantParts(t, options.Storage, "/text", "", "a\t2\n", "b\t1\n")
}

func TestADatasetOfAnotherRunIsRefused(t *testing.T) {
	var earlier *flow.Dataset[string]
	inPipeline(t, func(p *flow.Pipeline) error {
		earlier = flow.From(p, "a")
		return nil
	})
	_, err := runOnLines(t, tuskless.Options{Storage: memoryWith(t, "/in", "a\n")}, func(_ *flow.Pipeline, lines *flow.Dataset[string]) error {
		return flow.WriteText(flow.Union(lines, earlier), "/out")
	})
	wantError(t, err, "Union at pipeline_test.go:", "different runs")
	_, err = flow.Collect(earlier)
	wantError(t, err, "has ended")
}

func TestNothingIsAllocatedForEachRecord(t *testing.T) {
	short.Skip(t)
	allocations := func(records int) float64 {
		text := strings.Repeat("a line\nanother\n", records/2)
		return testing.AllocsPerRun(1, func() {
			options := tuskless.Options{Storage: memoryWith(t, "/in", text), Threads: 1}
			_, err := runOnLines(t, options, func(p *flow.Pipeline, lines *flow.Dataset[string]) error {
				table, _ := flow.Broadcast(countLines(lines))
				looked := flow.KeyBy(flow.Keep(lines), func(line string) int64 {
					count, _ := table.Get(line)
					return count
				})
				numbered := numbers(p, records, func(i int) flow.Pair[int64, int] { return flow.KV(int64(i/2), i) })
				sums := flow.MapValues(flow.Join(numbered, numbered), func(j flow.Joined[int, int]) int { return j.Left + j.Right })
				groups := flow.GroupByKey(flow.Combine(sums, agg.Count[int]()))
				return flow.WriteText(flow.Keys(flow.CoGroup(groups, looked, func(_ int64, _ iter.Seq[[]int64], _ iter.Seq[string]) (bool, error) {
					return true, nil
				})), "/out")
			})
			must(t, err)
		})
	}
	const records = 40_000
	if more := allocations(records) - allocations(2); more > records/10 {
		t.Errorf("%d records took %v allocations", records, more)
	}
}

func TestPartsHaveAsManyRecordsAfterAFilter(t *testing.T) {
	fsys := memoryWith(t, "/in", "1\n2\n3\n4\n5\n6\n")
	_, err := runOnLines(t, tuskless.Options{Storage: fsys, Reducers: 3}, func(_ *flow.Pipeline, lines *flow.Dataset[string]) error {
		return flow.WriteText(flow.Filter(flow.Keep(lines), func(line string) bool { return line < "4" }), "/out")
	})
	must(t, err)
	wantParts(t, fsys, "/out", "1\n", "2\n", "3\n")
}
