package tests

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/input"
	"example.com/tuskless/output"
	"example.com/tuskless/progress"
	"example.com/tuskless/storage"
)

const packedLines = 20_000

// packedText has every kind of line end, and a line that is longer than a piece.
var packedText = sync.OnceValues(func() (text, packed string) {
	r, lines := rand.New(rand.NewPCG(1, 1)), []byte("\ufeff")
	for i := range packedLines {
		size := r.IntN(300)
		if i == packedLines/2 {
			size = 1500 << 10
		}
		lines = fmt.Appendf(lines, "%d %d %s%s", r.IntN(50), i, strings.Repeat("x", size), []string{"\n", "\n", "\r\n", "\r"}[r.IntN(4)])
	}
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.HuffmanOnly)
	_, _ = w.Write(lines)
	_ = w.Close()
	return string(lines), out.String()
})

type (
	sumJob     = tuskless.Job[string, uint64]
	sumContext = tuskless.Context[string, uint64]
)

// offsetsJob emits each line's offset. Its first piece is slow, so that other threads come to help.
// each is called for every piece, after its first line.
func offsetsJob(each func(c *sumContext) error) (_ *sumJob, pieces *atomic.Int64) {
	pieces = new(atomic.Int64)
	return &sumJob{
		Input: tuskless.Map([]string{"/in"}, input.Text{}, func(c *sumContext, lines iter.Seq2[int64, []byte]) error {
			pieces.Add(1)
			if c.Split().Start == 0 {
				time.Sleep(20 * time.Millisecond)
			}
			first := true
			for offset, line := range lines {
				key, _, _ := bytes.Cut(line, []byte(" "))
				c.Emit(string(key), uint64(offset)+uint64(len(line))<<32)
				if first && each != nil {
					if err := each(c); err != nil {
						return err
					}
				}
				first = false
			}
			return nil
		}),
		StatelessMapper: true,
		Output:          tuskless.Write(output.Text[string, uint64]{}, "/out"),
	}, pieces
}

func withThreads(fsys storage.FS) tuskless.Options {
	return tuskless.Options{Storage: fsys, Threads: 4, Memory: 1 << 30, Input: input.Settings{MaxSplit: 512 << 10}}
}

func TestThreadsShareACompressedFile(t *testing.T) {
	text, packed := packedText()
	for name, change := range map[string]func(*sumJob){
		"values in order": func(*sumJob) {},
		"no shuffle":      func(j *sumJob) { j.Reducers = tuskless.MapOnly },
		"the last value":  func(j *sumJob) { j.Fold = func(_, b uint64) uint64 { return b } },
		"a sum":           func(j *sumJob) { j.Fold, j.Commutative = func(a, b uint64) uint64 { return a + b }, true },
	} {
		var outputs []string
		for _, data := range []string{text, packed} {
			fsys := memoryWith(t, "/in/1", "7 a\n", "/in/2", data, "/in/3", "7 bc\n")
			job, pieces := offsetsJob(nil)
			change(job)
			result, err := run(t, job, withThreads(fsys))
			must(t, err)
			if got := result.Counters[progress.MapInputRecords]; got != packedLines+2 || pieces.Load() < 5 {
				t.Errorf("%s: %d records in %d pieces", name, got, pieces.Load())
			}
			outputs = append(outputs, strings.Join(parts(t, fsys, "/out"), ""))
		}
		if outputs[0] != outputs[1] {
			t.Errorf("%s: the compressed file gives other bytes", name)
		}
	}
}

// rereading is a format that looks at its split before it reads it.
type rereading struct{ input.Text }

func (r rereading) Open(ctx context.Context, env input.Env, split input.Split) (input.Reader[int64, []byte], error) {
	look, err := r.Text.Open(ctx, env, split)
	if err != nil {
		return nil, err
	}
	_, _, err = look.Next()
	if err := errors.Join(err, look.Close()); err != nil {
		return nil, err
	}
	return r.Text.Open(ctx, env, split)
}

func TestASharedFileIsReadWholeWhereItMustBe(t *testing.T) {
	_, packed := packedText()
	inLaterPiece := func(f func(*sumContext) error) func(*sumContext) error {
		return func(c *sumContext) error {
			if c.Split().Start == 0 {
				return nil
			}
			return f(c)
		}
	}
	for name, test := range map[string]struct {
		each   func(*sumContext) error
		change func(*sumJob, *tuskless.Options)
	}{
		"after a failure":         {each: inLaterPiece(func(*sumContext) error { return tuskless.Transient(io.ErrNoProgress) })},
		"for the task's number":   {each: inLaterPiece(func(c *sumContext) error { return fmt.Errorf("%v went on", c.Attempt()) })},
		"for side files":          {each: func(c *sumContext) error { _, err := c.OutputFolder(); return err }},
		"unless it is declared":   {each: inLaterPiece(func(*sumContext) error { return io.ErrNoProgress }), change: func(j *sumJob, _ *tuskless.Options) { j.StatelessMapper = false }},
		"with KeepSplits":         {each: inLaterPiece(func(*sumContext) error { return io.ErrNoProgress }), change: func(j *sumJob, _ *tuskless.Options) { j.KeepSplits = true }},
		"with a large split size": {each: inLaterPiece(func(*sumContext) error { return io.ErrNoProgress }), change: func(_ *sumJob, o *tuskless.Options) { o.Input.MinSplit = 1 << 40 }},
		"with Resume":             {each: inLaterPiece(func(*sumContext) error { return io.ErrNoProgress }), change: func(_ *sumJob, o *tuskless.Options) { o.Resume = true }},
		"for a second look": {change: func(j *sumJob, _ *tuskless.Options) {
			j.Input = tuskless.Map([]string{"/in"}, rereading{}, tuskless.EachRecord(func(c *sumContext, _ int64, _ []byte) error { c.Emit("", 0); return nil }))
		}},
	} {
		fsys := memoryWith(t, "/in", packed)
		job, _ := offsetsJob(test.each)
		options := withThreads(fsys)
		if test.change != nil {
			test.change(job, &options)
		}
		result, err := run(t, job, options)
		must(t, err)
		if got := strings.Count(parts(t, fsys, "/out")[0], "\n"); got != packedLines || result.Counters[progress.MapInputRecords] != packedLines {
			t.Errorf("%s: %d lines of %d records", name, got, result.Counters[progress.MapInputRecords])
		}
	}
}

func TestAFailureInASharedFile(t *testing.T) {
	_, packed := packedText()
	for _, reducers := range []int{1, tuskless.MapOnly} {
		job, _ := offsetsJob(nil)
		job.Reducers = reducers
		_, err := run(t, job, withThreads(memoryWith(t, "/in", packed[:len(packed)-100])))
		wantError(t, err, fmt.Sprintf("/in:0+%d)", len(packed)-100), "cut short")

		job, _ = offsetsJob(func(c *sumContext) error {
			if c.Split().Start > 0 {
				panic(fmt.Sprint("at the piece's start: ", c.Position().Offset == c.Split().Start))
			}
			return nil
		})
		job.Reducers = reducers
		_, err = run(t, job, withThreads(memoryWith(t, "/in", packed)))
		wantError(t, err, "/in at offset", "at the piece's start: true")
	}
}

func TestNoHelperComesToAMapperThatHangs(t *testing.T) {
	_, packed := packedText()
	job, _ := offsetsJob(func(c *sumContext) error {
		if c.Split().Start == 0 {
			<-t.Context().Done()
		}
		return nil
	})
	options := withThreads(memoryWith(t, "/in", packed))
	job.Reducers, options.Threads = tuskless.MapOnly, 2 // so that pieces are left
	options.Timeout, options.Map.MaxAttempts = 200*time.Millisecond, 1
	_, err := run(t, job, options)
	wantError(t, err, "no progress")
	stacks := make([]byte, 1<<20)
	if bytes.Contains(stacks[:runtime.Stack(stacks, true)], []byte(").recruit(")) {
		t.Error("helpers are still called for, after the job's end")
	}
}

func TestAPipelineKeepsTheOrderOfASharedFile(t *testing.T) {
	_, packed := packedText()
	var lines []string
	_, err := flow.Define("shared", func(p *flow.Pipeline, _ tuskless.Paths) (err error) {
		lines, err = flow.Collect(flow.Map(flow.ReadText(p, []string{"/in"}), func(line string) string { return strings.Fields(line)[1] }))
		return err
	}).Run(t.Context(), inOut, withThreads(memoryWith(t, "/in", packed)))
	must(t, err)
	for i := range packedLines {
		if len(lines) != packedLines || lines[i] != fmt.Sprint(i) {
			t.Fatalf("line %d of %d is out of place", i, len(lines))
		}
	}
}
