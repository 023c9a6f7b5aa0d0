package flow_test

import (
	"fmt"
	"os"
	"path"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/storage"
)

func TestMain(m *testing.M) {
	tuskless.ServeTask()
	for _, name := range []string{"PATH", "HOME", "LD_LIBRARY_PATH", "PYTHONPATH", "NODE_PATH"} {
		_ = os.Unsetenv(name) // or each job with Resume looks at all that is installed
	}
	debug.SetGCPercent(400)
	goleak.VerifyTestMain(m)
}

var inOut = tuskless.Paths{Inputs: []string{"/in"}, Output: "/out"}

func defineOnLines(build func(p *flow.Pipeline, lines *flow.Dataset[string]) error) *flow.Definition[tuskless.Paths] {
	return flow.Define("test", func(p *flow.Pipeline, paths tuskless.Paths) error {
		return build(p, flow.ReadText(p, paths.Inputs))
	})
}

// runOnLines runs a pipeline from /in to /out.
func runOnLines(t *testing.T, options tuskless.Options, build func(p *flow.Pipeline, lines *flow.Dataset[string]) error) (tuskless.Result, error) {
	return defineOnLines(build).Run(t.Context(), inOut, options)
}

// inPipeline calls build in a pipeline that must succeed.
func inPipeline(t *testing.T, build func(p *flow.Pipeline) error) {
	t.Helper()
	_, err := runOnLines(t, tuskless.Options{Storage: memoryWith(t)}, func(p *flow.Pipeline, _ *flow.Dataset[string]) error { return build(p) })
	must(t, err)
}

// numbers returns what f makes of each number below count.
func numbers[T any](p *flow.Pipeline, count int, f func(int) T) *flow.Dataset[T] {
	return flow.FlatMap(flow.From(p, count), func(count int, emit func(T)) error {
		for i := range count {
			emit(f(i))
		}
		return nil
	})
}

func itself[T any](value T) T { return value }

// memoryWith returns storage that holds the files given as name, text, name, text…
func memoryWith(t *testing.T, files ...string) *storage.Memory {
	t.Helper()
	fsys := storage.NewMemory()
	writeFiles(t, fsys, files...)
	return fsys
}

func writeFiles(t *testing.T, fsys storage.FS, files ...string) {
	t.Helper()
	for i := 0; i < len(files); i += 2 {
		must(t, storage.WriteFile(t.Context(), fsys, files[i], []byte(files[i+1])))
	}
}

// texts returns the text of each file in a folder whose name has the prefix.
func texts(t *testing.T, fsys storage.FS, folder, prefix string) (all []string) {
	t.Helper()
	files, err := fsys.List(t.Context(), folder)
	must(t, err)
	slices.SortFunc(files, func(a, b storage.Info) int { return strings.Compare(a.Path, b.Path) })
	for _, file := range files {
		if strings.HasPrefix(path.Base(file.Path), prefix) {
			data, err := storage.ReadFile(t.Context(), fsys, file.Path)
			must(t, err)
			all = append(all, string(data))
		}
	}
	return all
}

func wantParts(t *testing.T, fsys storage.FS, folder string, want ...string) {
	t.Helper()
	if got := texts(t, fsys, folder, "part-"); !slices.Equal(got, want) {
		t.Errorf("the parts of %s are %.300q, want %.300q", folder, got, want)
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
		if !strings.Contains(fmt.Sprint(err), word) {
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
