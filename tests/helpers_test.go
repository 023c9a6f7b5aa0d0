package tests

import (
	"os"
	"path"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"example.com/tuskless"
	"example.com/tuskless/input"
	"example.com/tuskless/output"
	"example.com/tuskless/storage"
)

func TestMain(m *testing.M) {
	tuskless.ServeTask()
	for _, name := range []string{"PATH", "HOME", "LD_LIBRARY_PATH", "PYTHONPATH", "NODE_PATH"} {
		_ = os.Unsetenv(name) // or each of thousands of jobs with Resume looks at all that is installed
	}
	debug.SetGCPercent(800) // thousands of small jobs on a small heap would do little but collect
	goleak.VerifyTestMain(m)
}

type (
	textJob     = tuskless.Job[string, string]
	textContext = tuskless.Context[string, string]
	textGroup   = tuskless.Group[string, string]
)

// linesJob reads /in with each, and writes /out.
func linesJob(each func(c *textContext, line string) error) *textJob {
	return &textJob{
		Input: tuskless.Map([]string{"/in"}, input.Text{}, tuskless.EachRecord(
			func(c *textContext, _ int64, line []byte) error { return each(c, string(line)) })),
		Output: tuskless.Write(output.Text[string, string]{}, "/out"),
	}
}

func emitPair(c *textContext, line string) error {
	key, value, _ := strings.Cut(line, " ")
	c.Emit(key, value)
	return nil
}

func run[K, V any](t *testing.T, job *tuskless.Job[K, V], options tuskless.Options) (tuskless.Result, error) {
	build := func(struct{}) (*tuskless.Job[K, V], error) { return job, nil }
	return tuskless.Define("test", build).Run(t.Context(), struct{}{}, options)
}

// memoryWith returns storage that holds the files given as name, text, name, text…
func memoryWith(t *testing.T, files ...string) *storage.Memory {
	t.Helper()
	fsys := storage.NewMemory()
	for i := 0; i < len(files); i += 2 {
		must(t, storage.WriteFile(t.Context(), fsys, files[i], []byte(files[i+1])))
	}
	return fsys
}

// parts returns the text of each part file, and checks that the output is whole.
func parts(t *testing.T, fsys storage.FS, folder string) []string {
	t.Helper()
	_, err := fsys.Stat(t.Context(), folder+"/_SUCCESS")
	must(t, err)
	files, err := fsys.List(t.Context(), folder)
	must(t, err)
	var texts []string
	for _, file := range files {
		if strings.HasPrefix(path.Base(file.Path), "part-") {
			texts = append(texts, read(t, fsys, file.Path))
		}
	}
	return texts
}

func read(t *testing.T, fsys storage.FS, name string) string {
	t.Helper()
	data, err := storage.ReadFile(t.Context(), fsys, name)
	must(t, err)
	return string(data)
}

func wantOutput(t *testing.T, fsys storage.FS, want string) {
	t.Helper()
	if got := strings.Join(parts(t, fsys, "/out"), "|"); got != want {
		t.Errorf("the output is %q, want %q", got, want)
	}
}

func wantEntries(t *testing.T, fsys storage.FS, folder, want string) {
	t.Helper()
	names, err := storage.Names(t.Context(), fsys, folder)
	must(t, err)
	slices.Sort(names)
	if got := strings.Join(names, " "); got != want {
		t.Errorf("%s holds %q, want %q", folder, got, want)
	}
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("the error is %v, want one with %q", err, word)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
