package streaming_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"example.com/tuskless"
	"example.com/tuskless/format/standard"
	"example.com/tuskless/progress"
	"example.com/tuskless/streaming"
)

func TestMain(m *testing.M) {
	standard.Register()
	tuskless.ServeTask()
	goleak.VerifyTestMain(m)
}

// A trial is a job on one input file, and what came of it.
type trial struct {
	input   string
	options tuskless.Options

	parts          []string
	folder         string
	counters       progress.Counters
	logs, warnings []string
	statuses       []string
	failures       int
	err            error
}

func (j *trial) run(ctx context.Context, t testing.TB, args ...string) *trial {
	t.Helper()
	dir, temp := t.TempDir(), t.TempDir()
	j.folder, j.options.TempDir = filepath.Join(dir, "out"), temp
	j.options.Watch = func(event progress.Event) {
		switch event := event.(type) {
		case progress.Message:
			j.logs = append(j.logs, event.Text)
		case progress.Warning:
			j.warnings = append(j.warnings, event.Text)
		case progress.Status:
			j.statuses = append(j.statuses, event.Text)
		case *progress.Failure:
			j.failures++
		}
	}
	in := write(t, filepath.Join(dir, "in"), j.input, 0o644)
	command, err := streaming.Parse(slices.Concat([]string{"-input", in, "-output", j.folder}, args))
	if err != nil {
		j.err = err
		return j
	}
	result, err := command.Run(ctx, j.options)
	j.counters, j.err = result.Counters, err
	paths, _ := filepath.Glob(filepath.Join(j.folder, "part-*"))
	for _, path := range paths {
		j.parts = append(j.parts, read(t, path))
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("the job left %v", left)
	}
	return j
}

func run(t testing.TB, input string, args ...string) *trial {
	t.Helper()
	return (&trial{input: input}).run(t.Context(), t, args...)
}

func (j *trial) want(t testing.TB, parts ...string) *trial {
	t.Helper()
	if j.err != nil {
		t.Fatal(j.err)
	}
	if !slices.Equal(j.parts, parts) {
		t.Errorf("got  %.500q\nwant %.500q", j.parts, parts)
	}
	return j
}

func (j *trial) wantError(t testing.TB, phrases ...string) *trial {
	t.Helper()
	for _, phrase := range phrases {
		if j.err == nil || !strings.Contains(j.err.Error(), phrase) {
			t.Errorf("got error %v, want one with %q", j.err, phrase)
		}
	}
	if _, err := os.Stat(j.folder); err == nil {
		t.Error("a failed job has output")
	}
	return j
}

func (j *trial) wantWarning(t testing.TB, phrase string) {
	t.Helper()
	if len(j.warnings) != 1 || !strings.Contains(j.warnings[0], phrase) {
		t.Errorf("got warnings %q, want one with %q", j.warnings, phrase)
	}
}

// sh returns the command that has a shell run script.
func sh(script string) string { return "sh -c '" + strings.ReplaceAll(script, "'", `'\''`) + "'" }

func write(t testing.TB, path, text string, mode os.FileMode) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), mode); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
