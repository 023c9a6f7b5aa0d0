// Package committertest holds the checks that the committer of every store must
// pass, and the pieces from which each makes its own tests of faults.
package committertest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"testing"

	"example.com/tuskless/internal/store/outdir"
	"example.com/tuskless/output"
	"example.com/tuskless/storage"
)

// Test checks the committer that [output.CommitterFor] gives, in the absolute folder root.
func Test(t *testing.T, fsys storage.FS, root string) {
	var checks sync.WaitGroup
	defer checks.Wait()
	for name, run := range map[string]func(suite){
		"Commit": suite.commit, "Nothing": suite.nothing, "Exists": suite.exists, "Fails": suite.fails, "Race": suite.race,
		"Overwrite": suite.overwrite, "Manifest": suite.manifest, "KeepsMode": suite.keepsMode, "Refused": suite.refused, "Meanwhile": suite.meanwhile,
		"Resume": suite.resume, "Leftovers": suite.leftovers, "TakenForDead": suite.takenForDead,
	} {
		checks.Go(func() {
			t.Run(name, func(t *testing.T) {
				s := suite{t, output.Destination{Storage: fsys, Folder: root + "/" + name + "/out"}, root + "/" + name}
				must(t, fsys.Mkdir(t.Context(), s.root, 0o777))
				run(s)
			})
		})
	}
}

// A suite is one check's test, and a destination named "out" in an empty folder.
type suite struct {
	*testing.T
	to   output.Destination
	root string
}

func (s suite) write(folder string, files Tree) {
	s.Helper()
	must(s.T, WriteTree(s.Context(), s.to.Storage, folder, files))
}

// wantOnly checks the output, and that nothing is left beside it.
func (s suite) wantOnly(want Tree) {
	s.Helper()
	if WantTree(s.T, s.to.Storage, s.to.Folder, want); want == nil {
		WantNames(s.T, s.to.Storage, s.root)
	} else {
		WantNames(s.T, s.to.Storage, s.root, "out")
	}
}

func (s suite) wantError(err error, words string) {
	s.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		s.Errorf("got error %v, want %q", err, words)
	}
}

func (s suite) wantRefusal(words string) {
	s.Helper()
	_, err := begin(s.Context(), s.to)
	if s.wantError(err, words); !errors.Is(err, fs.ErrExist) {
		s.Errorf("%v does not match fs.ErrExist", err)
	}
}

func (s suite) commit() {
	draft := Begin(s.T, s.to)
	s.write(Winner(draft, 9), Tree{"part-00000": "lost"})
	WantTree(s.T, s.to.Storage, s.to.Folder, nil)
	must(s.T, Commit(s.Context(), s.to.Storage, draft, Tasks()...))
	s.wantOnly(NewOutput())
}

func (s suite) nothing() {
	s.to.NoSuccessFile = true
	must(s.T, Run(s.Context(), s.to))
	s.wantOnly(Tree{})
}

func (s suite) exists() {
	s.write(s.root, Tree{"file": ""})
	s.write(s.to.Folder, Tree{})
	for _, s.to.Folder = range []string{s.root + "/out", s.root + "/file"} {
		s.wantRefusal("Output directory " + storage.URI(s.to.Folder) + " already exists")
	}
	s.to.Overwrite = true
	s.wantRefusal("not a folder")
	WantNames(s.T, s.to.Storage, s.root, "file", "out")
}

func (s suite) fails() {
	for want, tasks := range map[string][]Tree{
		"two tasks wrote " + s.to.Folder + "/d/x:":   {{"d/x": ""}, {"d/x": ""}},
		"two tasks wrote " + s.to.Folder + "/d:":     {{"d/x": ""}, {"d": ""}},
		"two tasks wrote " + s.to.Folder + "/e:":     {{"e": ""}, {"e/x": ""}},
		"a task wrote " + s.to.Folder + "/_SUCCESS,": {{"_SUCCESS": ""}},
	} {
		s.wantError(Run(s.Context(), s.to, tasks...), want)
		s.wantOnly(nil)
	}
	s.write(s.to.Folder, OldOutput())
	s.to.Overwrite = true
	draft := Begin(s.T, s.to)
	s.wantError(draft.Commit(s.Context(), []string{s.root}), "outside the work folder")
	must(s.T, draft.Abort(s.Context()))

	draft = Begin(s.T, s.to)
	cancelled, cancel := context.WithCancel(s.Context())
	cancel()
	s.wantError(draft.Commit(cancelled, nil), "canceled")
	must(s.T, draft.Abort(cancelled))
	s.wantOnly(OldOutput())
}

func (s suite) race() {
	for _, s.to.Overwrite = range []bool{false, true} {
		drafts, errs := make([]output.Draft, 4), make([]error, 4)
		outputOf := func(job int) Tree { return Tree{"part-00000": fmt.Sprint(job, s.to.Overwrite)} }
		together := func(do func(job int) error) {
			var jobs sync.WaitGroup
			for job := range drafts {
				jobs.Go(func() { errs[job] = do(job) })
			}
			jobs.Wait()
		}
		together(func(job int) (err error) {
			if drafts[job], err = begin(s.Context(), s.to); err != nil {
				return err
			}
			return WriteTree(s.Context(), s.to.Storage, Winner(drafts[job], 0), outputOf(job))
		})
		must(s.T, errors.Join(errs...))
		together(func(job int) error { return drafts[job].Commit(s.Context(), []string{Winner(drafts[job], 0)}) })
		var won []Tree
		for job, err := range errs {
			if errors.Is(err, fs.ErrExist) {
				err = drafts[job].Abort(s.Context())
			} else {
				won = append(won, outputOf(job))
			}
			must(s.T, err)
		}
		if len(won) != 1 {
			s.Fatalf("%d jobs won", len(won))
		}
		won[0]["_SUCCESS"] = ""
		s.wantOnly(won[0])
	}
}

func (s suite) overwrite() {
	s.to.Overwrite, s.to.Inputs = true, []string{s.root + "/out2/a"}
	for _, earlier := range []Tree{
		{}, OldOutput(), {"part-00000": "", "part-r-00001.gz": "", ".part-00000.crc": ""},
		{"_SUCCESS": "", "us/part-00000.own": "", "2024/errors-00003.gz": "", "errors-00000": "", "_logs/skip/part-m-00001": ""},
	} {
		must(s.T, s.to.Storage.Remove(s.Context(), s.to.Folder))
		s.write(s.to.Folder, earlier)
		must(s.T, Run(s.Context(), s.to, Tree{"part-00000": "new"}))
		s.wantOnly(Tree{"_SUCCESS": "", "part-00000": "new"})
	}
}

// manifest checks that whatever a job writes, the next job can replace.
func (s suite) manifest() {
	s.to.Overwrite = true
	for _, s.to.NoSuccessFile = range []bool{false, true} {
		must(s.T, Run(s.Context(), s.to, Tree{"a b.md": "", "part-00000": "", "part-00000.idx": "", "us/part-00000": "", "us/_SUCCESS": ""}))
	}
	s.to.NoSuccessFile = false
	must(s.T, Run(s.Context(), s.to, Tree{"us/part-00000": "", "errors-00000": ""}))
	s.wantOnly(Tree{"_SUCCESS": "", "us/part-00000": "", "errors-00000": ""})
}

func (s suite) keepsMode() {
	changer, ok := storage.For(s.to.Storage, s.root).(storage.Changer)
	if !ok {
		s.Skip("the store has no modes")
	}
	s.to.Overwrite = true
	s.write(s.to.Folder, OldOutput())
	for _, mode := range []fs.FileMode{0o700, 0o777 | fs.ModeSticky} {
		if err := changer.Chmod(s.Context(), s.to.Folder, mode); errors.Is(err, errors.ErrUnsupported) {
			s.Skip("the store has no modes")
		}
		must(s.T, Run(s.Context(), s.to, Tasks()...))
		if now, err := s.to.Storage.Stat(s.Context(), s.to.Folder); err != nil || now.Mode.Perm() != mode.Perm() {
			s.Errorf("mode %v became %v: %v", mode, now.Mode, err)
		}
	}
}

func (s suite) refused() {
	s.to.Overwrite = true
	for foreign, earlier := range map[string]Tree{
		"thesis.tex":        {"part-00001": ""},
		"data-00001":        {},
		"2026/part-00000":   {},
		"notes.md":          {"_SUCCESS": "", "part-00001": ""},
		"part-one.txt":      {"_SUCCESS": ""},
		"scan-00001.jpg":    {"_SUCCESS": ""},
		"part-00000/a":      {"_SUCCESS": ""},
		"part-00001.bak":    {"_SUCCESS": "", "part-00001": ""},
		"other/_SUCCESS":    {"_SUCCESS": "", "other/part-00000": ""},
		"side/x/mine":       OldOutput(),
		outdir.ManifestName: {"_SUCCESS": ""},
	} {
		earlier[foreign] = "mine"
		s.write(s.to.Folder, earlier)
		s.wantRefusal(fmt.Sprintf("it holds %q", foreign))
		s.wantOnly(earlier)
		must(s.T, s.to.Storage.Remove(s.Context(), s.to.Folder))
	}
	s.write(s.to.Folder, Tree{"_SUCCESS": "", "a/in": ""})
	s.to.Inputs = []string{s.to.Folder + "/a/in"}
	s.wantRefusal("it holds the input " + s.to.Inputs[0])
}

func (s suite) meanwhile() {
	s.to.Overwrite = true
	s.write(s.to.Folder, Tree{"_SUCCESS": ""})
	draft := Begin(s.T, s.to)
	s.write(s.to.Folder, Tree{"notes": "mine"})
	s.wantError(Commit(s.Context(), s.to.Storage, draft, Tree{"part-00000": ""}), "cannot be replaced")
	must(s.T, draft.Abort(s.Context()))
	s.wantOnly(Tree{"_SUCCESS": "", "notes": "mine"})

	must(s.T, s.to.Storage.Remove(s.Context(), s.to.Folder+"/notes"))
	draft = Begin(s.T, s.to)
	must(s.T, s.to.Storage.Remove(s.Context(), s.to.Folder))
	must(s.T, draft.Commit(s.Context(), nil))
	s.wantOnly(Tree{"_SUCCESS": ""})
}

func (s suite) resume() {
	s.to.Resume = true
	first := Begin(s.T, s.to)
	s.write(Winner(first, 0), Tree{"part-00000": "kept"})
	first.Suspend()
	second := Begin(s.T, s.to)
	must(s.T, second.Commit(s.Context(), []string{Winner(second, 0)}))
	s.wantOnly(Tree{"_SUCCESS": "", "part-00000": "kept"})
}

// kill leaves a work folder as the death of its process would.
func (s suite) kill(draft output.Draft) {
	draft.Suspend()
	names, err := storage.Names(s.Context(), s.to.Storage, draft.WorkFolder())
	must(s.T, err)
	for _, name := range names {
		before, after, isBeat := strings.Cut(name, fmt.Sprint("-", os.Getpid(), "-"))
		if !isBeat {
			continue
		}
		if runtime.GOOS != "linux" {
			must(s.T, draft.Abort(s.Context()))
			s.Skip("only time tells that the process has ended")
		}
		ended := exec.CommandContext(s.Context(), "true")
		must(s.T, ended.Run())
		dead := fmt.Sprint(before, "-", ended.Process.Pid, "-", after)
		must(s.T, s.to.Storage.Rename(s.Context(), draft.WorkFolder()+"/"+name, draft.WorkFolder()+"/"+dead))
	}
}

func (s suite) leftovers() {
	elsewhere := output.Destination{Storage: s.to.Storage, Folder: s.root + "/out2"}
	s.kill(Begin(s.T, elsewhere))
	live, dead := Begin(s.T, s.to), Begin(s.T, s.to)
	s.write(Winner(live, 0), Tree{"part-00000": "live"})
	s.write(Winner(dead, 0), Tree{"part-00000": "dead"})
	s.kill(dead)
	for _, to := range []output.Destination{s.to, elsewhere} {
		must(s.T, Begin(s.T, to).Abort(s.Context()))
	}
	WantTree(s.T, s.to.Storage, dead.WorkFolder(), nil)
	must(s.T, live.Commit(s.Context(), []string{Winner(live, 0)}))
	s.wantOnly(Tree{"_SUCCESS": "", "part-00000": "live"})
}

// takenForDead has a task make its folder anew, without the files that it wrote before.
func (s suite) takenForDead() {
	if _, locks := storage.For(s.to.Storage, s.root).(storage.Locker); locks {
		s.Skip("a lock never lapses")
	}
	draft := Begin(s.T, s.to)
	must(s.T, s.to.Storage.Remove(s.Context(), draft.WorkFolder()))
	s.wantError(Commit(s.Context(), s.to.Storage, draft, Tree{"part-00001": ""}), "was removed")
	must(s.T, draft.Abort(s.Context()))
	s.wantOnly(nil)
}
