package tests

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/cluster"
	"example.com/tuskless/input"
	"example.com/tuskless/output"
	"example.com/tuskless/progress"
	"example.com/tuskless/storage"
)

var countWords = tuskless.Define("count", func(p tuskless.Paths) (*tuskless.Job[string, int], error) {
	return &tuskless.Job[string, int]{
		Input: tuskless.Map(p.Inputs, input.Text{}, tuskless.EachRecord(
			func(c *tuskless.Context[string, int], _ int64, line []byte) error {
				c.Count("process", strconv.Itoa(os.Getpid()), 1)
				for word := range strings.FieldsSeq(string(line)) {
					if word == "poison" {
						return errors.New("poisoned")
					}
					c.Emit(word, 1)
				}
				return nil
			})),
		Fold:   func(a, b int) int { return a + b },
		Output: tuskless.Write(output.Text[string, int]{}, p.Output),
	}, nil
})

type ranked struct {
	Count int `tuskless:"desc"`
	Word  string
}

var rankWords = tuskless.Define("rank", func(p tuskless.Paths) (*tuskless.Job[ranked, struct{}], error) {
	return &tuskless.Job[ranked, struct{}]{
		Input: tuskless.Map(p.Inputs, input.Text{}, tuskless.EachRecord(
			func(c *tuskless.Context[ranked, struct{}], _ int64, line []byte) error {
				word, text, _ := strings.Cut(string(line), "\t")
				count, err := strconv.Atoi(text)
				c.Emit(ranked{count, word}, struct{}{})
				return err
			})),
		TotalOrder: true,
		Output:     tuskless.Write(output.Text[ranked, struct{}]{}, p.Output),
	}, nil
})

var topWords = tuskless.Chain(countWords.Run, rankWords.Run)

// twins runs every task twice at once.
type twins struct{}

func (twins) Launch(ctx context.Context, stage cluster.Stage) error {
	stage.Tasks = slices.Sorted(slices.Values(slices.Repeat(stage.Tasks, 2)))
	return cluster.Processes{Limit: 2}.Launch(ctx, stage)
}

func onDisk(t *testing.T, text string) (folder string, paths tuskless.Paths) {
	folder = t.TempDir()
	must(t, os.WriteFile(folder+"/in", []byte(text), 0o600))
	return folder, tuskless.Paths{Inputs: []string{folder + "/in"}, Output: folder + "/out [1]"}
}

func TestChainedJobRunsInOtherProcesses(t *testing.T) {
	var local progress.Counters
	for _, launcher := range []cluster.Launcher{nil, cluster.Processes{}, twins{}} {
		folder, paths := onDisk(t, "b a c\nb a\nb \xff\n")
		result, err := topWords(t.Context(), paths, tuskless.Options{Reducers: 2, Launcher: launcher})
		must(t, err)
		got := strings.Join(parts(t, storage.Local{}, paths.Output), "|")
		if want := "3\tb\n2\ta\n|1\tc\n1\t\xff\n"; got != want {
			t.Errorf("%T: got %q, want %q", launcher, got, want)
		}
		wantEntries(t, storage.Local{}, folder, "in out [1]")
		if ranHere := result.Counters.Get("process", strconv.Itoa(os.Getpid())) > 0; ranHere != (launcher == nil) {
			t.Errorf("%T: the mapper ran in this process: %v", launcher, ranHere)
		}
		maps.DeleteFunc(result.Counters, func(name progress.Name, _ int64) bool {
			return !strings.HasSuffix(name.Counter, "put records")
		})
		if launcher == nil {
			local = result.Counters
		} else if len(local) == 0 || !maps.Equal(result.Counters, local) {
			t.Errorf("%T: the counters are %v, and locally %v", launcher, result.Counters, local)
		}
	}
}

func TestWorkerFailureReachesTheDriver(t *testing.T) {
	folder, paths := onDisk(t, "fine\npoison\n")
	result, err := topWords(t.Context(), paths, tuskless.Options{Launcher: cluster.Processes{}})
	wantError(t, err, fmt.Sprintf("%s/in at offset 5: poisoned", folder))
	if got := result.Counters[progress.FailedMaps]; got != 4 {
		t.Errorf("%d attempts failed, want 4", got)
	}
	wantEntries(t, storage.Local{}, folder, "in")
}

func TestChainRefusesItsOutputBeforeAnyStep(t *testing.T) {
	fsys := memoryWith(t, "/out/_SUCCESS", "", "/out/part-00000", "a\n")
	step := func(context.Context, tuskless.Paths, tuskless.Options) (tuskless.Result, error) {
		return tuskless.Result{}, errors.New("a step ran")
	}
	paths := tuskless.Paths{Inputs: []string{"/out"}, Output: "/out"}
	_, err := tuskless.Chain(step, step)(t.Context(), paths, tuskless.Options{Storage: fsys})
	wantError(t, err, "already exists")
	_, err = tuskless.Chain(step, step)(t.Context(), paths, tuskless.Options{Storage: fsys, Overwrite: true})
	wantError(t, err, "/out/part-00000")
}
