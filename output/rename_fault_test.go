package output_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"example.com/tuskless/internal/testkit/committertest"
	"example.com/tuskless/internal/testkit/faultyfs"
	"example.com/tuskless/internal/testkit/short"
	"example.com/tuskless/output"
	"example.com/tuskless/storage"
)

type noSwap struct{ *faultyfs.FS }

func (noSwap) Swap(context.Context, string, string) error { return errors.ErrUnsupported }

// A trial is one run that meets one fault.
type trial struct {
	*faultyfs.FS
	to      output.Destination
	earlier committertest.Tree // nil unless there is an output to replace
	fatal   bool               // nothing works after the fault
	swaps   bool
}

// forEachFault runs a trial for every fault at every operation, with and
// without an output to replace. prepare, if any, runs before the faults start.
func forEachFault(t *testing.T, prepare func(output.Destination), test func(*testing.T, trial)) {
	for _, mode := range []string{"fresh", "swap", "no swap"} {
		for _, fault := range faultyfs.Faults() {
			for n, fired := 1, true; fired; n++ {
				memory := storage.NewMemory()
				try := trial{
					to:    output.Destination{Storage: memory, Folder: "/a/b/out", Overwrite: mode != "fresh"},
					fatal: fault == faultyfs.Kill || fault == faultyfs.Crash, swaps: mode != "no swap",
				}
				if try.to.Overwrite {
					try.earlier = committertest.OldOutput()
					must(t, committertest.WriteTree(t.Context(), memory, try.to.Folder, committertest.OldOutput()))
				}
				if prepare != nil {
					prepare(try.to)
				}
				try.FS = faultyfs.New(memory, fault, n)
				if try.to.Storage = try.FS; !try.swaps {
					try.to.Storage = noSwap{try.FS}
				}
				if !t.Run(fmt.Sprintf("%s/%s/%d", mode, fault, n), func(t *testing.T) { test(t, try) }) {
					return
				}
				// A commit may write no bytes, and makes no scratch file.
				if fired = try.Fired(); !fired && n == 1 && fault != faultyfs.ShortWrite && fault != faultyfs.FlippedBit {
					t.Errorf("%s: %s hits no operation", mode, fault)
				}
			}
		}
	}
}

// check recovers from the fault, and checks the output against the job's error.
func (try *trial) check(t *testing.T, err error) (published bool) {
	t.Helper()
	try.to.Storage = try.Recover()
	got := committertest.ReadTree(t, try.to.Storage, try.to.Folder)
	switch {
	case err != nil && !try.Fired():
		t.Fatal(err)
	case got.Equal(committertest.NewOutput()) && (err == nil || try.fatal):
		return true
	case got.Equal(try.earlier) && err != nil:
	case got == nil && err != nil && try.fatal && !try.swaps: // moved aside, until the next Begin
	default:
		t.Fatalf("the job returned %v and left %q", err, got)
	}
	return false
}

func TestEveryFault(t *testing.T) {
	forEachFault(t, nil, func(t *testing.T, try trial) {
		published := try.check(t, committertest.Run(t.Context(), try.to, committertest.Tasks()...))
		if !published {
			must(t, committertest.Begin(t, try.to).Abort(t.Context()))
			committertest.WantTree(t, try.to.Storage, try.to.Folder, try.earlier)
		}
		if err := committertest.Run(t.Context(), try.to, committertest.Tasks()...); !published || try.to.Overwrite {
			must(t, err)
		} else if !errors.Is(err, fs.ErrExist) {
			t.Errorf("a rerun onto the output gave %v", err)
		}
		committertest.WantTree(t, try.to.Storage, try.to.Folder, committertest.NewOutput())
		committertest.WantNames(t, try.to.Storage, "/a/b", "out")
	})
}

// resume commits the tasks that an earlier run finished, or reports that there are none.
func resume(ctx context.Context, to output.Destination) (found bool, err error) {
	to.Resume = true
	draft, err := output.Rename{}.Begin(ctx, to)
	if err != nil {
		return false, err
	}
	if _, err := to.Storage.Stat(ctx, draft.WorkFolder()+"/tasks-done"); errors.Is(err, fs.ErrNotExist) {
		return false, draft.Abort(ctx)
	}
	var winners []string
	for i := range committertest.Tasks() {
		winners = append(winners, committertest.Winner(draft, i))
	}
	if err = draft.Commit(ctx, winners); err != nil {
		draft.Suspend()
	}
	return true, err
}

// failingPublish breaks a commit when all files are on the stage.
type failingPublish struct{ storage.FS }

func (f failingPublish) Rename(ctx context.Context, from, to string) error {
	if from == "/a/b/out" || to == "/a/b/out" {
		return errors.New("broken")
	}
	return f.FS.Rename(ctx, from, to)
}

func TestEveryFaultWithResume(t *testing.T) {
	short.Skip(t)
	for name, brokenBefore := range map[string]bool{"first commit": false, "after a broken commit": true} {
		t.Run(name, func(t *testing.T) {
			finishTasks := func(to output.Destination) {
				to.Resume = true
				draft := committertest.Begin(t, to)
				for i, files := range committertest.Tasks() {
					must(t, committertest.WriteTree(t.Context(), to.Storage, committertest.Winner(draft, i), files))
				}
				must(t, committertest.WriteTree(t.Context(), to.Storage, draft.WorkFolder(), committertest.Tree{"tasks-done": ""}))
				draft.Suspend()
				if brokenBefore {
					to.Storage = failingPublish{to.Storage}
					_, err := resume(t.Context(), to)
					wantMessage(t, err, "broken")
				}
			}
			forEachFault(t, finishTasks, func(t *testing.T, try trial) {
				_, err := resume(t.Context(), try.to)
				published := try.check(t, err)
				found, err := resume(t.Context(), try.to)
				if !published && !found {
					t.Errorf("the finished tasks were lost: %v", err)
				}
				if published && errors.Is(err, fs.ErrExist) {
					try.to.Overwrite = true
					_, err = resume(t.Context(), try.to)
				}
				must(t, err)
				committertest.WantTree(t, try.to.Storage, try.to.Folder, committertest.NewOutput())
				committertest.WantNames(t, try.to.Storage, "/a/b", "out")
			})
		})
	}
}
