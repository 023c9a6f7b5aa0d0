package tests

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/input"
	"example.com/tuskless/internal/testkit/faultyfs"
	"example.com/tuskless/internal/testkit/short"
	"example.com/tuskless/output"
	"example.com/tuskless/progress"
	"example.com/tuskless/storage"
)

// sortPairs orders lines of "key value", and leaves a side file for each split.
var sortPairs = tuskless.Define("sort pairs", func(p tuskless.Paths) (*textJob, error) {
	return &textJob{
		Input: tuskless.Map(p.Inputs, input.Text{}, tuskless.WithSetup(
			func(c *textContext) (func(int64, []byte) error, func() error, error) {
				each := func(_ int64, line []byte) error { return emitPair(c, string(line)) }
				return each, func() error {
					folder, err := c.OutputFolder()
					if err != nil {
						return err
					}
					name := fmt.Sprintf("%s/_side/%d", folder, c.Split().Start)
					return storage.WriteFile(c, c.Storage(), name, []byte("side"))
				}, nil
			})),
		TotalOrder: true, KeepSplits: true,
		Output: tuskless.Write(output.Text[string, string]{}, p.Output),
	}, nil
})

var inOut = tuskless.Paths{Inputs: []string{"/in"}, Output: "/out"}

// snapshot spells out all files under a folder. It is empty if there is no folder.
func snapshot(t *testing.T, fsys storage.FS, folder string) string {
	t.Helper()
	if _, err := fsys.Stat(t.Context(), folder); errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	all := []string{folder}
	for info, err := range storage.Walk(t.Context(), fsys, folder) {
		must(t, err)
		if info.Mode.IsRegular() {
			all = append(all, info.Path, read(t, fsys, info.Path))
		}
	}
	return strings.Join(all, "\x00")
}

// Whichever operation meets whichever fault, the output is right, or absent with
// an error, and the same command then succeeds and leaves nothing else.
func TestEveryStorageFault(t *testing.T) {
	pairs := func(lines, width int) string {
		var text strings.Builder
		for i := range lines {
			fmt.Fprintf(&text, "%03d %0*d\n", i*7919%101, width, i)
		}
		return text.String()
	}
	for _, c := range []faultCase{
		{"spilling", sortPairs.Run, pairs(100, 4000), tuskless.Options{}},
		{"overwriting", sortPairs.Run, pairs(10, 1), tuskless.Options{Overwrite: true}},
		{"resuming", sortPairs.Run, pairs(10, 1), tuskless.Options{Resume: true}},
		{"resuming a chain", topWords, "a b\nb c\n", tuskless.Options{Resume: true}},
	} {
		faults := faultyfs.Faults()
		if c.name == "resuming a chain" { // it is long, and its steps are like the case before
			faults = []faultyfs.Fault{faultyfs.IOError, faultyfs.Crash}
		}
		for _, fault := range faults {
			if fault == faultyfs.FlippedBit && c.name != "spilling" {
				continue // it hits only scratch files
			}
			t.Run(c.name+"/"+string(fault), func(t *testing.T) {
				t.Parallel()
				c.sweep(t, fault)
			})
		}
	}
}

type faultCase struct {
	name    string
	driver  tuskless.Driver
	input   string
	options tuskless.Options
}

func (c faultCase) run(t *testing.T, fsys storage.FS) (tuskless.Result, error) {
	options := c.options
	options.Storage, options.Threads, options.Memory, options.Reducers = fsys, 1, 1<<20, 2
	options.Input.Maps = 2
	return c.driver(t.Context(), inOut, options)
}

func (c faultCase) sweep(t *testing.T, fault faultyfs.Fault) {
	files := []string{"/in", c.input}
	if c.options.Overwrite {
		files = append(files, "/out/_SUCCESS", "", "/out/part-00007", "earlier")
	}
	clean := memoryWith(t, files...)
	before := snapshot(t, clean, "/out")
	result, err := c.run(t, clean)
	must(t, err)
	want := snapshot(t, clean, "/out")
	if c.name == "spilling" && result.Counters[progress.SpilledRecords] == 0 {
		t.Fatal("the job does not spill")
	}

	for n, fired := 1, true; fired; n += short.Stride() {
		faulty := faultyfs.New(memoryWith(t, files...), fault, n)
		_, err := c.run(t, faulty)
		if fired = faulty.Fired(); !fired && n == 1 {
			t.Fatal("the fault hits no operation")
		}
		died := fault == faultyfs.Kill || fault == faultyfs.Crash
		fsys := faulty.Recover()
		switch got := snapshot(t, fsys, "/out"); {
		case got == want && (err == nil || died): // it may die between its commit and its exit
			continue
		case err == nil || got != before:
			t.Fatalf("operation %d: the error is %v, and the output %.300q", n, err, got)
		case fault == faultyfs.DiskFull && !strings.Contains(err.Error(), "free some space"):
			t.Fatalf("operation %d: %v has no remedy", n, err)
		}
		if _, err := c.run(t, fsys); err != nil || snapshot(t, fsys, "/out") != want {
			t.Fatalf("operation %d: the next run has the error %v, and the output %.300q", n, err, snapshot(t, fsys, "/out"))
		}
		wantEntries(t, fsys, "/", "in out")
	}
}
