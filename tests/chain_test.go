package tests

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/storage"
)

func TestRefusedChainClearsADeadOnesSteps(t *testing.T) {
	for _, resume := range []bool{false, true} {
		folder, paths := onDisk(t, "a\n")
		var between string
		step := func(_ context.Context, paths tuskless.Paths, _ tuskless.Options) (tuskless.Result, error) {
			if between == "" {
				between = filepath.Dir(paths.Output)
			}
			return tuskless.Result{}, os.Mkdir(paths.Output, 0o777)
		}
		chain := tuskless.Chain(step, step)
		_, err := chain(t.Context(), paths, tuskless.Options{})
		must(t, err)
		must(t, os.MkdirAll(filepath.Join(between, "step-1"), 0o777)) // as a kill after the last commit leaves it

		_, err = chain(t.Context(), paths, tuskless.Options{Resume: resume})
		wantError(t, err, "already exists")
		wantEntries(t, storage.Local{}, folder, "in out [1]")
	}
}

func TestSkippedRecordsOfInnerStepsReachTheOutput(t *testing.T) {
	fsys := memoryWith(t, "/in", "b a\npoison\nb\n")
	_, err := topWords(t.Context(), inOut, tuskless.Options{Storage: fsys, SkipBadRecords: true})
	must(t, err)
	wantOutput(t, fsys, "2\tb\n1\ta\n")
	if got := read(t, fsys, "/out/_logs/skip/step-1-part-m-00000"); got != "poison\n" {
		t.Errorf("the skipped records are %q", got)
	}
}
