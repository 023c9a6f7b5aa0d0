package tests

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"example.com/tuskless"
	"example.com/tuskless/cluster"
	"example.com/tuskless/input"
	"example.com/tuskless/output"
	"example.com/tuskless/progress"
	"example.com/tuskless/storage"
)

// trios reads records of three bytes. Given leave, it guesses that each cut starts one.
var trios = input.FileFormat[int64, string]{Splittable: input.Always, Read: func(in *input.Stream) func() (int64, string, error) {
	check := func(cut int64) error {
		if in.Env.Guess != nil && cut%3 != 0 {
			time.Sleep(50 * time.Millisecond) // so that a later task finishes, with wrong records
			return input.ErrWrongCut
		}
		return nil
	}
	at, record := (in.Start+2)/3*3, make([]byte, 3)
	if in.Env.Guess != nil {
		at = in.Start
		in.Env.Guess(func() error { return check(in.Start) })
	}
	return func() (int64, string, error) {
		if at >= in.End {
			if err := check(in.End); err != nil {
				return 0, "", err
			}
			return 0, "", io.EOF
		}
		n, _ := in.ReadAt(record, at)
		at += 3
		return at, string(record[:n]), nil
	}
}}

type trioParams struct {
	tuskless.Paths
	Strict bool
}

var listTrios = tuskless.Define("trios", func(p trioParams) (*textJob, error) {
	each := func(c *textContext, _ int64, trio string) error {
		if p.Strict && trio[0] != '<' {
			return errors.New("that is no trio")
		}
		c.Emit(trio, "")
		return nil
	}
	return &textJob{
		Input:  tuskless.Map(p.Inputs, trios, tuskless.EachRecord(each)),
		Output: tuskless.Write(output.Text[string, string]{}, p.Output),
	}, nil
})

func TestAWrongGuessAboutACutIsMended(t *testing.T) {
	for name, options := range map[string]tuskless.Options{
		"threads": {Threads: 4},
		"resume":  {Threads: 4, Resume: true},
		"cache":   {Threads: 4, Cache: t.TempDir() + "/cache"},
		"workers": {Launcher: cluster.Processes{}},
	} {
		for _, strict := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				folder := t.TempDir()
				must(t, os.WriteFile(folder+"/in", []byte("<a><b><c><d><e>"), 0o600))
				options.Input.MaxSplit = 4
				paths := tuskless.Paths{Inputs: []string{folder + "/in"}, Output: folder + "/out"}
				result, err := listTrios.Run(t.Context(), trioParams{paths, strict}, options)
				must(t, err)
				if got := strings.Fields(read(t, storage.Local{}, paths.Output+"/part-00000")); strings.Join(got, "") != "<a><b><c><d><e>" || len(got) != 5 {
					t.Errorf("got %q", got)
				}
				if got := result.Counters[progress.MapInputRecords]; got != 5 {
					t.Errorf("%d records are counted", got)
				}
			})
		}
	}
}

// A hungry format's writers each ask for much memory.
type hungry struct{ output.Format[string, string] }

func (hungry) Memory(output.Settings) int64 { return 1 << 30 }

func TestAnOutputFormatsMemoryCounts(t *testing.T) {
	job := linesJob(emitPair)
	job.Output = tuskless.Write(output.Lazy[string, string](hungry{output.Text[string, string]{}}), "/out")
	_, err := run(t, job, tuskless.Options{Storage: memoryWith(t, "/in", "a b\n"), Memory: 64 << 20})
	wantError(t, err, "writing the output takes 2GiB", "--memory")
}
