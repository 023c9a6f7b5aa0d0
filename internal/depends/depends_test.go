package depends

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/tuskless/storage"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// put makes a file, or makes it longer.
func put(t *testing.T, paths ...string) {
	t.Helper()
	for _, path := range paths {
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		earlier, _ := os.ReadFile(path)
		must(t, os.WriteFile(path, append(earlier, "#\n"...), 0o600))
	}
}

// enter moves to root/here, with nothing of this machine's on PATH or at home.
func enter(t *testing.T) (root string) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	put(t, root+"/here/first")
	t.Chdir(root + "/here")
	t.Setenv("PATH", root+"/usr/bin")
	t.Setenv("HOME", root+"/home")
	return root
}

func snapshot(t *testing.T, job Job) Snapshot {
	t.Helper()
	s, err := Take(t.Context(), job)
	must(t, err)
	return s
}

// wantChange also checks that the digests agree with the comparison.
func wantChange(t *testing.T, earlier, now Snapshot, want string) {
	t.Helper()
	if _, got := now.Since(earlier); got != want || (now.Digest() == earlier.Digest()) != (want == "") {
		t.Errorf("the change is %q, want %q; the digests are %.8s and %.8s", got, want, earlier.Digest(), now.Digest())
	}
}

func TestWhichFilesCount(t *testing.T) {
	root := enter(t)
	counts := []string{
		"here/words.txt", "here/deep/.hidden/data", "here/in/_lookup", "here/in/named", "here/part-00000", "here/page.html",
		"here/model/part-00000", "here/centres/part-00000", "linked/data",
		"usr/bin/tool", "usr/lib/python3.12/site-packages/pkg/__init__.py", "home/.local/lib/python3.9/site-packages/six.py",
		"venv/lib/python3.12/site-packages/a.dist-info/RECORD", "editable/pkg/deep/x.py", "modules/pkg/x.py", "gems/x.rb", "more/tool",
		"far/map.py", "far/pkg/util", "near/run", "near/util", "data/table", "data/expanded", "data/set", "data/flag", "data/param",
		"home/tilde", "shipped/deep/words", "shipped/in", "shipped/out/part-00000", "source/helper.py",
	}
	ignored := []string{
		"here/in/a", "here/out/anything", "here/other/part-00000", "here/other/key=1/part-00000", "here/unmarked/part-r-00000",
		"here/.tuskless-1-resume/kept", "here/__pycache__/x.pyc", "here/.git/index", "here/.bash_history", "here/report.html",
		"data/unnamed", "data/written", "datanode/block", "usr/bin/deep/file", "home/notes", "shipped/__pycache__/x.pyc",
	}
	for _, name := range slices.Concat(counts, ignored) {
		put(t, root+"/"+name)
	}
	put(t, "other/_SUCCESS", "model/_SUCCESS", "centres/_SUCCESS", "../shipped/out/_SUCCESS", "../source/m.py", "../venv/bin/python")
	must(t, os.WriteFile("report.html", []byte(`<head><meta name="generator" content="tuskless">`), 0o600))
	must(t, os.WriteFile("../near/run", []byte("#!"+root+"/venv/bin/python\n"), 0o600))
	must(t, os.Chmod("../near/run", 0o700))
	must(t, os.WriteFile("../usr/lib/python3.12/site-packages/e.pth", []byte(root+"/editable\n"), 0o600))
	must(t, os.Symlink("../linked", "link"))
	must(t, os.Symlink("..", "deep/loop"))
	t.Setenv("PYTHONPATH", "/absent:../modules")
	t.Setenv("DATA", root+"/data")
	job := Job{
		Commands: [][]string{
			{"sh", "-c", "python3 ../far/map.py --with=../data/table $DATA/expanded ~/tilde 2>> ../data/written|sort -t / -T /tmp"},
			{"../near/run", "in/named", "model"},
			{"python", "renamed.py"},
		},
		Aliases:   map[string]string{"renamed.py": root + "/source/m.py"},
		Variables: []string{"RUBYLIB=../gems", "PATH=$PATH:../more"},
		Settings:  map[string]string{"a": "../data/set", "flags": "f%3D..%2Fdata%2Fflag", "dfs.datanode.data.dir": root + "/datanode"},
		Params:    struct{ inputs, table string }{"in/a", "../data/param"},
		Paths:     []string{"../shipped", "centres/part-00000"},
		Inputs:    []string{"in/a", "in/named", "../shipped/in"}, Own: []string{"out"},
	}
	for _, name := range slices.Concat(counts, ignored) {
		before, want := snapshot(t, job), ""
		if put(t, root+"/"+name); slices.Contains(counts, name) {
			want = fmt.Sprintf("the file %q has changed", root+"/"+strings.Replace(name, "linked", "here/link", 1))
		}
		t.Run(name, func(t *testing.T) { wantChange(t, before, snapshot(t, job), want) })
	}
}

func TestInputsAndOutputsComeAndGo(t *testing.T) {
	enter(t)
	put(t, "in/a", "in/b", "x1.log")
	before := snapshot(t, Job{Inputs: []string{"in/a", "in/b", "x1.log"}, Own: []string{"out"}})
	must(t, os.Remove("in/a"))
	put(t, "in/b", "in/new/c", "x2.log", "out/side-file", "out/_SUCCESS")
	job := Job{Inputs: []string{"in/b", "in/new/c", "x1.log", "x2.log"}, Own: []string{"out2"}}
	wantChange(t, before, snapshot(t, job), "")

	put(t, "out/notes")
	must(t, os.Chtimes("out/notes", time.Time{}, time.Now().Add(time.Hour)))
	notes, _ := filepath.Abs("out/notes")
	after := snapshot(t, job)
	wantChange(t, before, after, fmt.Sprintf("the file %q is new", notes))
	wantChange(t, after, before, fmt.Sprintf("the file %q is gone", notes))
}

func TestAFileOfTheSameSizeAndTimeIsAChange(t *testing.T) {
	root := enter(t)
	replace := func() Snapshot {
		put(t, "../new")
		must(t, os.Chtimes("../new", time.Time{}, time.Unix(1, 0)))
		must(t, os.Rename("../new", "table"))
		return snapshot(t, Job{})
	}
	before := replace()
	time.Sleep(20 * time.Millisecond) // a tick of the file system's clock
	wantChange(t, before, replace(), fmt.Sprintf("the file %q has changed", root+"/here/table"))
}

func TestPathsInAnotherStore(t *testing.T) {
	enter(t)
	store := renamed{storage.NewMemory()}
	must(t, store.Mkdir(t.Context(), "/model", 0o700))
	job := Job{Storage: store, Paths: []string{"far://host/model"}}
	before := snapshot(t, job)
	must(t, storage.WriteFile(t.Context(), store, "/model/a", nil))
	wantChange(t, before, snapshot(t, job), `the file "/model/a" is new`)
}

type renamed struct{ storage.FS }

func (r renamed) Stat(ctx context.Context, path string) (storage.Info, error) {
	return r.FS.Stat(ctx, strings.TrimPrefix(path, "far://host"))
}

func TestVariablesSettingsAndValues(t *testing.T) {
	root := enter(t)
	put(t, "../usr/bin/a", "../other/a")
	t.Setenv("PATH", root+"/usr/bin:"+root+"/other")
	t.Setenv("TOKEN", "hunter1")
	before := snapshot(t, Job{})
	for name := range strings.FieldsSeq("TERM SSH_AUTH_SOCK TMUX_PANE SHLVL OLDPWD XDG_SESSION_ID AWS_SESSION_TOKEN") {
		t.Setenv(name, "new")
	}
	t.Setenv("PATH", root+"/usr/bin:/absent:"+root+"/other:"+root+"/usr/bin")
	wantChange(t, before, snapshot(t, Job{}), "")
	wantChange(t, before, snapshot(t, Job{Variables: []string{"TERM=x"}}), `the variable "TERM" is new`)
	wantChange(t, before, snapshot(t, Job{Settings: map[string]string{"a": ""}}), `the setting "a" is new`)
	wantChange(t, before, snapshot(t, Job{Params: 1}), "an option or parameter of the job has changed")
	wantChange(t, snapshot(t, Job{Values: map[string]any{"it": 1}}), snapshot(t, Job{Values: map[string]any{"it": 2}}), "it has changed")
	t.Setenv("PATH", root+"/other:"+root+"/usr/bin")
	wantChange(t, before, snapshot(t, Job{}), `the variable "PATH" has changed`)

	before = snapshot(t, Job{})
	t.Setenv("TOKEN", "hunter2")
	wantChange(t, before, snapshot(t, Job{}), `the variable "TOKEN" has changed`)
	if r := slices.Collect(before.read().all); strings.Contains(fmt.Sprintf("%#v", r), "hunter") ||
		slices.ContainsFunc(r, func(e entry) bool { return e.Sum == sumOf("hunter1") }) {
		t.Error("the snapshot holds the token, or its hash")
	}
}

func TestTextsWhoseShortHashesAgreeStillDiffer(t *testing.T) {
	enter(t)
	twin := 1
	for uint16(sumOf(fmt.Sprint(twin))) != uint16(sumOf("0")) {
		twin++
	}
	with := func(n int) Snapshot { return snapshot(t, Job{Settings: map[string]string{"a": fmt.Sprint(n)}}) }
	wantChange(t, with(0), with(twin), "a setting or variable has changed")
}

func TestPastTheLimitNothingIsReused(t *testing.T) {
	enter(t)
	put(t, "big/a", "big/b", "big/c")
	var warning string
	job := Job{Warn: func(text string) { warning = text }}
	first, err := take(t.Context(), job, 4)
	must(t, err)
	second, err := take(t.Context(), job, 4)
	must(t, err)
	_, change := second.Since(first)
	if !strings.Contains(change, "more than 4 files") || !strings.Contains(change, "/big") || !strings.HasSuffix(warning, change) ||
		first.Digest() == second.Digest() {
		t.Errorf("the change is %q and the warning %q", change, warning)
	}
}

func TestStoredSnapshotsThatCannotBeRead(t *testing.T) {
	enter(t)
	s := snapshot(t, Job{})
	for stored, want := range map[Snapshot]string{
		"tuskless resume 1\nthe program: 0\n": "it has another format", s[:len(s)-1]: "it is damaged", format: "it is damaged",
	} {
		if next, got := s.Since(stored); got != want || next != s {
			t.Errorf("the change since %.30q is %q, want %q", stored, got, want)
		}
	}
}
