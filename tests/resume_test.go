package tests

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"example.com/tuskless"
	"example.com/tuskless/input"
	"example.com/tuskless/output"
	"example.com/tuskless/progress"
	"example.com/tuskless/storage"
)

// A flaky job has a map task for each line, notes what it does, and fails when told.
type flaky struct {
	t       *testing.T
	fsys    *storage.Memory
	options tuskless.Options
	params  any
	ship    []string

	failAt   string
	did      []string
	warnings []string
}

func newFlaky(t *testing.T) *flaky {
	f := &flaky{t: t, fsys: memoryWith(t, "/in", "a 1\nb 2\nc 3\n"), params: map[string]string{"x": "\xfe", "y": "", "z": ""}}
	f.options = tuskless.Options{Storage: f.fsys, Resume: true, Threads: 1, Reducers: 2, Watch: func(event progress.Event) {
		if warning, ok := event.(progress.Warning); ok {
			f.warnings = append(f.warnings, warning.Text)
		}
	}}
	return f
}

func (f *flaky) do(step string) error {
	if f.did = append(f.did, step); step == f.failAt {
		return errors.New("failed as told")
	}
	return nil
}

func (f *flaky) step(name string) tuskless.Driver {
	return func(ctx context.Context, paths tuskless.Paths, options tuskless.Options) (tuskless.Result, error) {
		job := &textJob{
			Input: tuskless.Map(paths.Inputs, input.NLine{Lines: 1}, tuskless.EachRecord(
				func(c *textContext, _ int64, line []byte) error {
					c.Count("lines", name, 1)
					return errors.Join(f.do(name+"m"+string(line[:1])), emitPair(c, string(line)))
				})),
			Output: tuskless.Reduce(tuskless.EachGroup(func(c *textContext, group *textGroup) error {
				for key, value := range group.Pairs() {
					c.Emit(key, value)
				}
				return f.do(name + "r" + group.Key())
			}), output.Text[string, string]{Separator: " "}, paths.Output),
			Ship: f.ship,
		}
		build := func(any) (*textJob, error) { return job, nil }
		return tuskless.Define("flaky", build).Run(ctx, f.params, options)
	}
}

// run fails at the step given, if any, and checks which steps were taken.
func (f *flaky) run(driver tuskless.Driver, failAt, wantSteps string) tuskless.Result {
	f.t.Helper()
	f.failAt, f.did = failAt, nil
	result, err := driver(f.t.Context(), inOut, f.options)
	if got := strings.Join(f.did, " "); got != wantSteps || (err == nil) != (failAt == "") {
		f.t.Fatalf("the steps are %q, want %q; the error is %v", got, wantSteps, err)
	}
	if err == nil {
		wantOutput(f.t, f.fsys, "a 1\nc 3\n|b 2\n")
		wantEntries(f.t, f.fsys, "/", "in out")
		wantEntries(f.t, f.fsys, "/out", "_SUCCESS part-00000 part-00001")
	}
	return result
}

// kept returns the paths of the kept files whose names end so.
func (f *flaky) kept(suffix string) (paths []string) {
	for info, err := range storage.Walk(f.t.Context(), f.fsys, "/") {
		if must(f.t, err); strings.HasSuffix(info.Path, suffix) {
			paths = append(paths, info.Path)
		}
	}
	return paths
}

func (f *flaky) rewrite(path string, change func(string) string) {
	text := change(read(f.t, f.fsys, path))
	must(f.t, f.fsys.Remove(f.t.Context(), path))
	must(f.t, storage.WriteFile(f.t.Context(), f.fsys, path, []byte(text)))
}

func TestResumeRepeatsOnlyWhatIsMissing(t *testing.T) {
	f := newFlaky(t)
	f.run(f.step(""), "mb", "ma mb")
	f.run(f.step(""), "rb", "mb mc ra rc rb")
	f.options.Memory = 64 << 20
	counters := f.run(f.step(""), "", "rb").Counters
	if lines, reused := counters.Get("lines", ""), counters[progress.ReusedTasks]; lines != 3 || reused != 4 {
		t.Errorf("%d lines are counted and %d tasks reused, want 3 and 4", lines, reused)
	}
}

func TestResumeSkipsAChainsFinishedSteps(t *testing.T) {
	f := newFlaky(t)
	chain := tuskless.Chain(f.step("1"), f.step("2"))
	f.run(chain, "1mc", "1ma 1mb 1mc")
	f.run(chain, "2mc", "1mc 1ra 1rc 1rb 2ma 2mc")
	if counters := f.run(chain, "", "2mc 2mb 2ra 2rc 2rb").Counters; counters.Get("lines", "1") != 3 {
		t.Errorf("the first step's counters are lost: %v", counters)
	}
}

func TestResumeOfAChainWithANewLogForEachRun(t *testing.T) {
	t.Chdir(t.TempDir())
	stderr, err := unix.Dup(2)
	must(t, err)
	defer func() { must(t, errors.Join(unix.Dup2(stderr, 2), unix.Close(stderr))) }()
	f := newFlaky(t)
	for run, steps := range []string{"1ma 1mb 1mc 1ra 1rc 1rb 2ma 2mc", "2mc", "2mc"} {
		log, err := os.Create(strconv.Itoa(run) + ".log")
		must(t, err)
		must(t, errors.Join(unix.Dup2(int(log.Fd()), 2), log.Close()))
		f.run(tuskless.Chain(f.step("1"), f.step("2")), "2mc", steps)
	}
}

func TestResumeRedoesAStepThatLostAFile(t *testing.T) {
	f := newFlaky(t)
	chain := tuskless.Chain(f.step("1"), f.step("2"))
	f.run(chain, "2ma", "1ma 1mb 1mc 1ra 1rc 1rb 2ma")
	must(t, f.fsys.Remove(t.Context(), f.kept("/step-1/part-00001")[0]))
	f.run(chain, "", "1ma 1mb 1mc 1ra 1rc 1rb 2ma 2mc 2mb 2ra 2rc 2rb")
}

// The job is built from the parameters themselves, and not from what gob carries.
func TestResumeSeesAllOfTheParameters(t *testing.T) {
	type params struct {
		Limit *int
		when  time.Time
		words map[string]any
		self  *params
	}
	looped := params{words: map[string]any{}}
	looped.self, looped.words["all"] = &looped, looped.words
	all := []params{
		{}, {Limit: new(int)}, {when: time.Unix(1, 0)}, {when: time.Unix(2, 0)},
		{words: map[string]any{"a": 1}}, {words: map[string]any{"a": 2}}, looped,
	}
	f := newFlaky(t)
	for _, f.params = range all {
		f.run(f.step(""), "mb", "ma mb")
	}
	f.run(f.step(""), "mb", "mb")
}

func TestResumeReusesNothingAfterAChange(t *testing.T) {
	forge := func(f *flaky, old, new string) {
		for _, path := range f.kept("/fingerprint") {
			f.rewrite(path, func(text string) string { return strings.Replace(text, old, new, 1) })
		}
	}
	for name, c := range map[string]struct {
		change  func(*flaky)
		warning string
	}{
		"setting":   {func(f *flaky) { f.options.Settings = map[string]string{"a": "b"} }, `the setting "a" is new`},
		"parameter": {func(f *flaky) { f.params = map[string]string{"x": "\xff", "y": "", "z": ""} }, "parameter of the job has changed"},
		"variable":  {func(f *flaky) { f.t.Setenv("FLAKY", "1") }, `the variable "FLAKY" is new`},
		"shipped":   {func(f *flaky) { must(f.t, os.WriteFile(f.ship[0]+"/table", nil, 0o600)) }, `/table" is new`},
		"depends":   {func(f *flaky) { must(f.t, os.WriteFile(f.options.Depends[0]+"/model", nil, 0o600)) }, `/model" is new`},
		"format":    {func(f *flaky) { forge(f, "depends 1\n", "resume 1\n") }, "another format"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFlaky(t)
			f.ship, f.options.Depends = []string{t.TempDir()}, []string{t.TempDir()}
			f.run(f.step(""), "rb", "ma mb mc ra rc rb")
			c.change(f)
			f.run(f.step(""), "", "ma mb mc ra rc rb")
			if got := strings.Join(f.warnings, "\n"); !strings.Contains(got, c.warning) {
				t.Errorf("the warnings are %q, want %q", got, c.warning)
			}
		})
	}
}

func TestResumeRedoesWhatReadAChangedInput(t *testing.T) {
	f := newFlaky(t)
	f.rewrite("/in", func(text string) string { return strings.Replace(text, "a 1", "a 0", 1) })
	f.run(f.step(""), "rb", "ma mb mc ra rc rb")
	f.rewrite("/in", func(text string) string { return strings.Replace(text, "a 0", "a 1", 1) })
	f.run(f.step(""), "", "ma mb mc ra rc rb")
	if got := strings.Join(f.warnings, "\n"); !strings.Contains(got, "the input has changed") {
		t.Errorf("the warnings are %q", got)
	}
}

func TestARunWithoutResumeReusesNothing(t *testing.T) {
	f := newFlaky(t)
	f.run(f.step(""), "rb", "ma mb mc ra rc rb")
	f.options.Resume = false
	f.run(f.step(""), "", "ma mb mc ra rc rb")
}

func TestResumeRedoesWhatWasLost(t *testing.T) {
	f := newFlaky(t)
	f.run(f.step(""), "rb", "ma mb mc ra rc rb")
	must(t, f.fsys.Remove(t.Context(), f.kept(".shuffle")[1]))
	f.run(f.step(""), "rb", "mb rb") // its output is the same again, so the first reducer's stands
	f.rewrite(f.kept("/part-00000")[0], func(text string) string { return text[1:] })
	f.run(f.step(""), "rb", "ra rc rb")

	for _, path := range f.kept(".shuffle") {
		f.rewrite(path, func(text string) string { return strings.Repeat("x", len(text)) })
	}
	f.run(f.step(""), "", "ma mb mc rb")
	if got := strings.Join(f.warnings, "\n"); !strings.Contains(got, "some earlier work is damaged") {
		t.Errorf("the warnings are %q", got)
	}
}

// A mapper that does not repeat itself would be sampled otherwise the second time.
func TestResumeKeepsTheCutsOfATotalOrder(t *testing.T) {
	fsys := memoryWith(t, "/in", strings.Repeat("line\n", 40))
	for round, alphabet := range []string{"abcdefgh", "efghijkl"} {
		job := linesJob(func(c *textContext, _ string) error {
			c.Emit(string(alphabet[rand.IntN(8)]), "")
			if round == 0 && c.Attempt().Task.Number == 1 {
				return errors.New("failed as told")
			}
			return nil
		})
		job.TotalOrder = true
		options := tuskless.Options{Storage: fsys, Resume: true, Threads: 1, Reducers: 4, Input: input.Settings{Maps: 2}}
		if _, err := run(t, job, options); (err != nil) != (round == 0) {
			t.Fatalf("round %d: %v", round, err)
		}
	}
	if keys := strings.Fields(strings.Join(parts(t, fsys, "/out"), "")); len(keys) != 40 || !slices.IsSorted(keys) {
		t.Errorf("the keys are %v", keys)
	}
}

// Overwrite follows links to an output only while it exists.
func TestResumeAfterTheWorkFolderIsSpelledOtherwise(t *testing.T) {
	folder, paths := onDisk(t, "a 1\nb 2\nc 3\n")
	paths.Output = folder + "/link/out"
	must(t, errors.Join(os.Symlink(".", folder+"/link"), os.Mkdir(paths.Output, 0o700)))
	f, options := &flaky{failAt: "rb", params: ""}, tuskless.Options{Resume: true, Overwrite: true, Threads: 1}
	_, err := f.step("")(t.Context(), paths, options)
	wantError(t, err, "failed as told")

	f.failAt = ""
	must(t, os.Remove(paths.Output))
	_, err = f.step("")(t.Context(), paths, options)
	must(t, err)
	if got := read(t, storage.Local{}, paths.Output+"/part-00000"); got != "a 1\nb 2\nc 3\n" {
		t.Errorf("the output is %q", got)
	}
}
