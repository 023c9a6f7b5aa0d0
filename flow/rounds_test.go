package flow_test

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/cluster"
	"example.com/tuskless/flow"
	"example.com/tuskless/flow/agg"
	"example.com/tuskless/internal/testkit/short"
	"example.com/tuskless/progress"
	"example.com/tuskless/storage"
)

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

type state = flow.Dataset[flow.Pair[int, string]]

// stateSize is in records of a kilobyte, enough for several ranges.
const stateSize = 800

func newState(p *flow.Pipeline) *state {
	return numbers(p, stateSize, func(i int) flow.Pair[int, string] { return flow.KV(i, strings.Repeat(".", 1000)) })
}

// rotate gives each value to the next key, by way of a shuffle.
func rotate(d *state) *state {
	moved := flow.Map(d, func(p flow.Pair[int, string]) flow.Pair[int, string] { return flow.KV((p.Key+1)%stateSize, p.Value) })
	return flow.Combine(moved, agg.Fold(func(a, _ string) string { return a }))
}

// loops are the bodies of some. They drop errors, which the pipeline keeps.
var loops = map[string]func(d *state) *state{
	"lazy": rotate,
	"on Count": func(d *state) *state {
		d = rotate(d)
		_, _ = flow.Count(d)
		return d
	},
	"that joins its result": func(d *state) *state {
		return flow.MapValues(flow.Join(d, rotate(d)), func(j flow.Joined[string, string]) string { return j.Right })
	},
	"with a Broadcast": func(d *state) *state {
		table, _ := flow.Broadcast(flow.MapValues(d, func(value string) string { return value[:400] }))
		return rotate(flow.Filter(d, func(p flow.Pair[int, string]) bool {
			_, found := table.Get(p.Key)
			return found
		}))
	},
}

// Scratch files and the work folder are in memory here, and most output goes to them, so the heap measures them too.
func TestMemoryAndSpaceDoNotGrowWithTheRounds(t *testing.T) {
	short.Skip(t)
	const rounds = 18
	for name, round := range loops {
		for _, resume := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " ", resume), func(t *testing.T) {
				var heaps []int64
				options := tuskless.Options{Storage: memoryWith(t), Resume: resume, Memory: 4 << 20, Threads: 1}
				options.Watch = func(event progress.Event) {
					if _, ok := event.(progress.StageStarted); ok {
						heaps = append(heaps, liveHeap())
					}
				}
				result, err := runOnLines(t, options, func(p *flow.Pipeline, _ *flow.Dataset[string]) error {
					d := newState(p)
					for range rounds {
						d = round(d)
					}
					return flow.WriteText(flow.Keys(d), "/out")
				})
				must(t, err)
				if spilled := result.Counters[progress.SpilledRecords]; spilled < rounds*stateSize*3/4 {
					t.Errorf("only %d records were spilled", spilled)
				}
				// Nine rounds that freed nothing would add seven megabytes.
				if early, late := slices.Max(heaps[:len(heaps)/2]), slices.Max(heaps); late > early+3<<20 {
					t.Errorf("the heap grew from %d to %d bytes: %v", early, late, heaps)
				}
			})
		}
	}
}

func TestResumeGoesOnInTheSeventhRound(t *testing.T) {
	for name, round := range loops {
		t.Run(name, func(t *testing.T) {
			var seen [10]atomic.Int64 // records, by round
			run := func(fsys storage.FS, failAt int64) (tuskless.Result, error) {
				clear(seen[:])
				return runOnLines(t, tuskless.Options{Storage: fsys, Resume: true, Threads: 1}, func(p *flow.Pipeline, _ *flow.Dataset[string]) error {
					d := newState(p)
					for i := range seen {
						d = round(rotate(flow.Process(d, func(task *tuskless.Task, all iter.Seq[flow.Pair[int, string]], emit func(flow.Pair[int, string])) error {
							for p := range all {
								if task.Count("test", "records", 1); seen[i].Add(1) == failAt && i == 6 {
									return errors.New("stopped")
								}
								emit(p)
							}
							return nil
						})))
					}
					return flow.WriteText(d, "/out")
				})
			}
			whole, resumed := memoryWith(t), memoryWith(t)
			want, err := run(whole, 0)
			must(t, err)
			_, err = run(resumed, stateSize) // in the round's last task
			wantError(t, err, "stopped")
			got, err := run(resumed, 0)
			must(t, err)

			wantParts(t, resumed, "/out", texts(t, whole, "/out", "part-")...)
			for i := range seen {
				if n := seen[i].Load(); i < 6 && n != 0 || i == 6 && (n == 0 || n == stateSize) || i > 6 && n != stateSize {
					t.Errorf("round %d took %d records", i+1, n)
				}
			}
			for _, counters := range []progress.Counters{got.Counters, want.Counters} {
				maps.DeleteFunc(counters, func(name progress.Name, _ int64) bool {
					return name.Group == progress.LaunchedMaps.Group || name.Group == progress.ReusedTasks.Group
				})
			}
			if !maps.Equal(got.Counters, want.Counters) || got.Counters.Get("test", "records") != 10*stateSize {
				t.Errorf("the counters are\n%v, want\n%v", got.Counters, want.Counters)
			}
		})
	}
}

func TestResumeRedoesDamagedWorkThatThePipelineCallsItsOwnError(t *testing.T) {
	fsys, failure := memoryWith(t, "/in", "b\na\n"), errors.New("stopped")
	run := func() error {
		_, err := runOnLines(t, tuskless.Options{Storage: fsys, Resume: true}, func(_ *flow.Pipeline, lines *flow.Dataset[string]) error {
			if flow.WriteText(flow.TryMap(flow.Distinct(lines), func(line string) (string, error) { return line, failure }), "/out") != nil {
				return errors.New("no output")
			}
			return nil
		})
		return err
	}
	wantError(t, run(), "no output")
	var damaged []string
	for info, err := range storage.Walk(t.Context(), fsys, "/") {
		if must(t, err); strings.HasSuffix(info.Path, ".shuffle") {
			must(t, fsys.Remove(t.Context(), info.Path))
			damaged = append(damaged, info.Path, strings.Repeat("x", int(info.Size)))
		}
	}
	if writeFiles(t, fsys, damaged...); len(damaged) == 0 {
		t.Fatal("no output was kept")
	}
	failure = nil
	must(t, run())
	wantParts(t, fsys, "/out", "a\nb\n")
}

// The work folder does not keep a table that only finished tasks have used.
func TestResumeHasTheTablesOfEarlierRoundsIfItNeedsThem(t *testing.T) {
	short.Skip(t)
	type resumption struct{ programLooks, inputChanges, workers bool }
	for _, c := range []resumption{{}, {programLooks: true, workers: true}, {inputChanges: true}, {inputChanges: true, workers: true}} {
		fsys, folder := storage.FS(memoryWith(t)), ""
		options := tuskless.Options{Resume: true, SkipBadRecords: true}
		if c.workers {
			fsys, folder, options.Launcher = storage.Local{}, t.TempDir(), cluster.Processes{}
		}
		options.Storage = fsys
		params := lookups{tuskless.Paths{Inputs: []string{folder + "/in"}, Output: folder + "/out"}, c.programLooks}
		writeFiles(t, fsys, folder+"/in/1", "1\n")
		stopLookingUp = errors.New("stopped")
		_, err := lookUp.Run(t.Context(), params, options)
		wantError(t, err, "stopped")

		want, restarted := "4\n", false
		if c.inputChanges {
			writeFiles(t, fsys, folder+"/in/2", "2\n")
			want = "4\n5\n"
		}
		stopLookingUp, options.Watch = nil, func(event progress.Event) {
			warning, _ := event.(progress.Warning)
			restarted = restarted || strings.Contains(warning.Text, "done again")
		}
		result, err := lookUp.Run(t.Context(), params, options)
		must(t, err)
		wantParts(t, fsys, folder+"/out", want)
		if ran := result.Counters[progress.LaunchedMaps]; restarted != c.inputChanges || !c.inputChanges && ran > 0 {
			t.Errorf("%+v: %d map tasks ran, and the job started again: %v", c, ran, restarted)
		}
	}
}

type lookups struct {
	tuskless.Paths
	ProgramLooks bool
}

var stopLookingUp error

// lookUp adds 3 to numbers, by way of a table in each round.
var lookUp = flow.Define("look up", func(p *flow.Pipeline, params lookups) error {
	d := flow.TryMap(flow.ReadText(p, params.Inputs), strconv.Atoi)
	for range 3 {
		table, err := flow.Broadcast(numbers(p, 3000, func(i int) flow.Pair[int, [1100]byte] { return flow.KV(i, [1100]byte{byte(i + 1)}) }))
		if err != nil {
			return err
		}
		if params.ProgramLooks {
			table.Get(0)
		}
		d = flow.Distinct(flow.Map(d, func(n int) int {
			next, _ := table.Get(n)
			return int(next[0])
		}))
		_, _ = flow.Collect(d)
	}
	return errors.Join(flow.WriteText(d, params.Output), stopLookingUp)
})
