package output_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"example.com/tuskless/internal/testkit/committertest"
	"example.com/tuskless/internal/testkit/faultyfs"
	"example.com/tuskless/internal/testkit/remotetest"
	"example.com/tuskless/output"
	"example.com/tuskless/storage"
)

func TestCommitterConformance(t *testing.T) {
	t.Run("local", func(t *testing.T) { committertest.Test(t, storage.Local{}, t.TempDir()) })
	t.Run("memory", func(t *testing.T) { committertest.Test(t, storage.NewMemory(), "/root") })
	t.Run("no locks", func(t *testing.T) { committertest.Test(t, remotetest.New("mem://host"), "mem://host/root") })
}

func TestFoldersOnDisk(t *testing.T) {
	root, name := t.TempDir(), strings.Repeat("n", 255)
	to := output.Destination{Storage: storage.Local{}, Folder: root + "/a/b/" + name}
	draft := committertest.Begin(t, to)
	work, err := to.Storage.Stat(t.Context(), draft.WorkFolder())
	must(t, err)
	if !strings.HasPrefix(work.Path, root+"/a/b/.") || work.Mode.Perm() != 0o700 {
		t.Errorf("the work folder is %s, %v", work.Path, work.Mode)
	}
	must(t, draft.Abort(t.Context()))
	committertest.WantNames(t, to.Storage, root)

	must(t, committertest.Run(t.Context(), to))
	published, _ := to.Storage.Stat(t.Context(), to.Folder)
	if ordinary, _ := to.Storage.Stat(t.Context(), root+"/a"); published.Mode != ordinary.Mode {
		t.Errorf("the output has mode %v, want %v", published.Mode, ordinary.Mode)
	}
	wantMessage(t, committertest.Run(t.Context(), output.Destination{Storage: to.Storage, Folder: "/"}), "Output directory file:/ already exists")
}

func TestLiveJobIsNotResumed(t *testing.T) {
	to := output.Destination{Storage: storage.NewMemory(), Folder: "/out", Resume: true}
	committertest.Begin(t, to)
	if err := committertest.Run(t.Context(), to); !errors.Is(err, storage.ErrLocked) {
		t.Errorf("got %v", err)
	}
}

// An overtaken store lets another job run just before the nth rename.
type overtaken struct {
	storage.FS
	n     int
	other func()
}

func (o *overtaken) Rename(ctx context.Context, from, to string) error {
	if o.n--; o.n == 0 {
		o.other()
	}
	return o.FS.Rename(ctx, from, to)
}

func TestOverwritesRaceWithoutLocks(t *testing.T) {
	for n := 1; n <= 3; n++ { // to the stage, aside, and into place
		to := output.Destination{Storage: remotetest.New("mem://host"), Folder: "mem://host/out", Overwrite: true}
		must(t, committertest.WriteTree(t.Context(), to.Storage, to.Folder, committertest.OldOutput()))
		var quickErr error
		quick, slow := committertest.Begin(t, to), to
		slow.Storage = &overtaken{to.Storage, n, func() {
			quickErr = committertest.Commit(t.Context(), to.Storage, quick, committertest.Tree{"part-00000": "quick"})
		}}
		slowErr := committertest.Run(t.Context(), slow, committertest.Tree{"part-00000": "slow"})
		winner, lost := "quick", slowErr
		if quickErr != nil {
			winner, lost = "slow", quickErr
		}
		if !errors.Is(lost, fs.ErrExist) || quickErr != nil && slowErr != nil {
			t.Errorf("rename %d: the jobs returned %v and %v", n, quickErr, slowErr)
		}
		committertest.WantTree(t, to.Storage, to.Folder, committertest.Tree{"_SUCCESS": "", "part-00000": winner})
	}
}

// A job on another machine was killed between its two renames, too lately to be taken for dead.
func TestOutdatedOutputNeverComesBack(t *testing.T) {
	ctx := t.Context()
	to := output.Destination{Storage: remotetest.New("mem://host"), Folder: "mem://host/out"}
	killed := committertest.Begin(t, to)
	must(t, committertest.WriteTree(ctx, to.Storage, killed.WorkFolder()+"/.commit-stage", committertest.NewOutput()))
	must(t, committertest.WriteTree(ctx, to.Storage, killed.WorkFolder()+"/.commit-replaced", committertest.OldOutput()))

	must(t, committertest.Run(ctx, to, committertest.Tasks()...))
	must(t, to.Storage.Remove(ctx, to.Folder))
	must(t, killed.Abort(ctx)) // as a later job would
	committertest.WantTree(t, to.Storage, to.Folder, nil)
}

func TestLinks(t *testing.T) {
	ctx, local, root := t.Context(), storage.Local{}, t.TempDir()
	must(t, committertest.WriteTree(ctx, local, root+"/out", committertest.OldOutput()))
	must(t, committertest.WriteTree(ctx, local, root+"/data", committertest.Tree{"a": "kept"}))
	for link, target := range map[string]string{"alias": "out", "in": "out/side/x/a", "out/away": "../data", "nowhere": "absent"} {
		must(t, os.Symlink(target, path.Join(root, link)))
	}
	for _, folder := range []string{"out", "alias"} {
		for _, input := range []string{"out/side/x/a", "alias/part-00000", "in", "out/away/a", "alias/away/a"} {
			to := output.Destination{Storage: local, Folder: path.Join(root, folder), Overwrite: true, Inputs: []string{path.Join(root, input)}}
			wantMessage(t, committertest.Run(ctx, to), "it holds the input "+to.Inputs[0])
		}
	}
	_, err := output.Rename{}.Begin(ctx, output.Destination{Storage: local, Folder: root + "/nowhere"})
	wantMessage(t, err, "already exists")

	wantMessage(t, committertest.Run(ctx, output.Destination{Storage: local, Folder: root + "/out", Overwrite: true}), `it holds "away"`)
	must(t, os.Remove(root+"/out/away"))

	// The link to the output stays, and so do the files behind a task's link.
	draft := committertest.Begin(t, output.Destination{Storage: local, Folder: root + "/alias", Overwrite: true})
	must(t, os.Mkdir(committertest.Winner(draft, 0), 0o777))
	must(t, os.Symlink(root+"/data", committertest.Winner(draft, 0)+"/linked"))
	must(t, committertest.Commit(ctx, local, draft, committertest.Tree{}))
	committertest.WantTree(t, local, root+"/out/linked", committertest.Tree{"a": "kept"})
	must(t, committertest.Run(ctx, output.Destination{Storage: local, Folder: root + "/alias", Overwrite: true}))
	committertest.WantTree(t, local, root+"/data", committertest.Tree{"a": "kept"})
}

// syncCounter counts the syncs, which are what a small job waits for.
type syncCounter struct {
	*faultyfs.FS
	syncs int
}

func (c *syncCounter) Sync(ctx context.Context, path string) error {
	c.syncs++
	return c.FS.Sync(ctx, path)
}

func TestCommitSyncsTwice(t *testing.T) {
	for _, count := range []int{1, 1000} {
		memory := storage.NewMemory()
		counter := &syncCounter{FS: faultyfs.New(memory, faultyfs.IOError, 0)}
		draft := committertest.Begin(t, output.Destination{Storage: counter, Folder: "/out"})
		var winners []string
		for i := range count {
			winners = append(winners, committertest.Winner(draft, i))
			must(t, committertest.WriteTree(t.Context(), memory, winners[i], committertest.Tree{fmt.Sprintf("part-%05d", i): ""}))
		}
		must(t, draft.Commit(t.Context(), winners))
		// Each winner's folder is listed, emptied and removed.
		if counter.syncs != 2 || counter.Operations() > 3*count+12 {
			t.Errorf("%d winners took %d syncs and %d operations", count, counter.syncs, counter.Operations())
		}
	}
}
