package tests

import (
	"bytes"
	"iter"
	"math/big"
	"sync/atomic"
	"testing"
	"time"

	"example.com/tuskless"
	"example.com/tuskless/cluster"
	"example.com/tuskless/input"
	"example.com/tuskless/output"
)

// A stall holds up the Emit that encodes it.
type stall struct{ Entered, Leave chan struct{} }

func (s *stall) UnmarshalBinary([]byte) error { return nil }

func (s *stall) AppendBinary(dst []byte) ([]byte, error) {
	if s.Entered != nil {
		close(s.Entered)
		<-s.Leave
	}
	return dst, nil
}

func TestOverlappingEmitsFailTheJob(t *testing.T) {
	_, err := run(t, &tuskless.Job[int, stall]{
		Input: tuskless.Map([]string{"/in"}, input.Text{}, tuskless.EachRecord(func(c *tuskless.Context[int, stall], _ int64, _ []byte) error {
			s := stall{make(chan struct{}), make(chan struct{})}
			go func() {
				<-s.Entered
				c.Emit(2, stall{})
				close(s.Leave)
			}()
			c.Emit(1, s)
			return nil
		})),
		Output: tuskless.Write(output.Null[int, stall]{}, "/out"),
	}, tuskless.Options{Storage: memoryWith(t, "/in", "a\n")})
	wantError(t, err, "two goroutines called Emit", "Concurrently")
}

func TestSecondWalks(t *testing.T) {
	walk := func(c *textContext, g *textGroup, most int) {
		for value := range g.Values() {
			if c.Emit(g.Key(), value); most == 1 {
				break
			}
		}
	}
	for want, reducer := range map[string]tuskless.Reducer[string, string, string, string]{
		"": tuskless.EachGroup(func(c *textContext, g *textGroup) error { walk(c, g, 1); walk(c, g, 9); return nil }),
		`key "a": a group's values can be walked only once`: tuskless.EachGroup(
			func(c *textContext, g *textGroup) error { walk(c, g, 9); walk(c, g, 9); return nil }),
		"groups can be walked only once": func(c *textContext, groups iter.Seq[*textGroup]) error {
			for range 2 {
				for g := range groups {
					walk(c, g, 9)
				}
			}
			return nil
		},
	} {
		fsys, job := memoryWith(t, "/in", "a 1\na 2\nb 3\n"), linesJob(emitPair)
		job.Output = tuskless.Reduce(reducer, output.Text[string, string]{}, "/out")
		if _, err := run(t, job, tuskless.Options{Storage: fsys}); want != "" {
			wantError(t, err, want)
		} else {
			must(t, err)
			wantOutput(t, fsys, "a\t1\na\t2\nb\t3\n")
		}
	}
}

func TestKeptBytesAreOverwrittenInTests(t *testing.T) {
	type context = tuskless.Context[[]byte, []byte]
	var lines, keys, values [][]byte
	fsys := memoryWith(t, "/in", "aa\nbb\n")
	_, err := run(t, &tuskless.Job[[]byte, []byte]{
		Input: tuskless.Map([]string{"/in"}, input.Text{}, tuskless.EachRecord(func(c *context, _ int64, line []byte) error {
			lines = append(lines, line)
			c.Emit(line, line)
			return nil
		})),
		Output: tuskless.Reduce(tuskless.EachGroup(func(c *context, g *tuskless.Group[[]byte, []byte]) error {
			for value := range g.Values() {
				keys, values = append(keys, g.Key()), append(values, value)
				c.Emit(g.Key(), value)
			}
			return nil
		}), output.Text[[]byte, []byte]{}, "/out"),
	}, tuskless.Options{Storage: fsys})
	must(t, err)
	wantOutput(t, fsys, "aa\taa\nbb\tbb\n")
	for _, kept := range [][]byte{lines[0], lines[1], keys[0], values[0]} {
		if !bytes.Equal(kept, []byte{0xDB, 0xDB}) {
			t.Errorf("expired bytes are still %q", kept)
		}
	}
}

func TestWhatMustFailDoesSoBeforeTheFirstTask(t *testing.T) {
	type set = map[string]bool
	writing := func(format output.Format[string, set]) func(*textJob) {
		return func(j *textJob) {
			j.Output = tuskless.Reduce(func(*tuskless.Context[string, set], iter.Seq[*textGroup]) error { return nil }, format, "/out")
		}
	}
	name := func(dst []byte, _ string, _ set) []byte { return dst }
	for want, spoil := range map[string]func(*textJob){
		"cannot ship /no/such/file: no such file": func(j *textJob) { j.Ship = []string{"/no/such/file"} },
		"has no text form":                        writing(output.Text[string, set]{}),
		"text output cannot write":                writing(output.Named(output.Lazy(output.Text[string, set]{}), name)),
		"has no Hadoop class":                     writing(output.Lazy(output.SequenceFile[string, set]{})),
	} {
		var mapped atomic.Bool
		job := linesJob(func(*textContext, string) error { mapped.Store(true); return nil })
		spoil(job)
		_, err := run(t, job, tuskless.Options{Storage: memoryWith(t, "/in", "a\n")})
		if wantError(t, err, want); mapped.Load() {
			t.Errorf("%q came after a task had run", want)
		}
	}
}

func TestParametersThatWorkersWouldNotGetAreRefused(t *testing.T) {
	type limits struct {
		Most  int
		least int
	}
	type params struct {
		Limits map[string][]limits
		Filter func(string) bool
		Skip   *int
		At     time.Time
		Total  *big.Int
		Empty  []string
		hidden time.Time
	}
	built := tuskless.Define("parameters", func(params) (*textJob, error) { return new(textJob), nil })
	for want, p := range map[string]params{
		"has no Input":              {Limits: map[string][]limits{"a": {{Most: 1}}}, Skip: new(1), At: time.Now(), Total: big.NewInt(7), Empty: []string{}},
		"params.Limits[a][1].least": {Limits: map[string][]limits{"a": {{}, {1, 2}}}},
		"params.Filter":             {Filter: func(string) bool { return true }},
		"params.Skip":               {Skip: new(0)},
		"params.hidden":             {hidden: time.Now()},
	} {
		_, err := built.Run(t.Context(), p, tuskless.Options{Launcher: cluster.Processes{}})
		wantError(t, err, want)
	}
}
