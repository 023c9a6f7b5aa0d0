package tests

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/input"
	"example.com/tuskless/output"
	"example.com/tuskless/storage"
)

func namedPipe(t *testing.T, folder, name string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	must(t, syscall.Mkfifo(path, 0o600))
	return path
}

func TestPipesSurviveRetriesAndSampling(t *testing.T) {
	folder := t.TempDir()
	first, second := namedPipe(t, folder, "first"), namedPipe(t, folder, "second")
	written := make(chan error)
	go func() { // one writer, which takes the pipes in the other order
		written <- errors.Join(os.WriteFile(second, []byte("b 3\n"), 0), os.WriteFile(first, []byte("b 1\na 2\n"), 0))
	}()
	var calls atomic.Int32
	job := &textJob{
		Input: tuskless.Map([]string{first, second, os.DevNull}, input.Text{}, tuskless.EachRecord(
			func(c *textContext, _ int64, line []byte) error {
				if calls.Add(1)%4 == 0 {
					return tuskless.Transient(errors.New("try again"))
				}
				return emitPair(c, string(line))
			})),
		TotalOrder: true,
		Output:     tuskless.Write(output.Text[string, string]{}, folder+"/out"),
	}
	result, err := run(t, job, tuskless.Options{Reducers: 2, Threads: 1})
	must(t, err)
	must(t, <-written)
	if got, want := strings.Join(parts(t, storage.Local{}, result.Output), ""), "a\t2\nb\t1\nb\t3\n"; got != want {
		t.Errorf("the output is %q, want %q", got, want)
	}
	if result.Counters.Get("Job Counters ", "Failed map tasks") == 0 {
		t.Error("no task was tried again")
	}
}

func TestAChainThatReadsStandardInputKeepsItsOtherInput(t *testing.T) {
	empty, err := os.Open(os.DevNull)
	must(t, err)
	defer empty.Close()
	defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
	os.Stdin = empty

	fsys := memoryWith(t, "/out/part-00000", "a b\n")
	paths := tuskless.Paths{Inputs: []string{"-", "/out"}, Output: "/out"}
	_, err = topWords(t.Context(), paths, tuskless.Options{Storage: fsys, Overwrite: true})
	wantError(t, err, "it holds the input /out/part-00000")
}

func TestAPipeStaysUnreadIfTheOutputExists(t *testing.T) {
	folder := t.TempDir()
	job := linesJob(emitPair)
	job.Input = tuskless.Map([]string{namedPipe(t, folder, "pipe")}, input.Text{}, tuskless.EachRecord(
		func(*textContext, int64, []byte) error { return nil }))
	job.Output = tuskless.Write(output.Text[string, string]{}, folder)
	// The pipe has no writer, so reading it would never end.
	if _, err := run(t, job, tuskless.Options{}); !errors.Is(err, fs.ErrExist) {
		t.Errorf("the error is %v, want one for the output", err)
	}
}
