package output_test

import (
	"context"
	"errors"
	"io"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/tuskless/internal/testkit/committertest"
	"example.com/tuskless/output"
	"example.com/tuskless/storage"
)

// A sharedStore is one host's mount of a network file system.
type sharedStore struct{ *storage.Memory }

func (sharedStore) IsShared(string) bool { return true }

// An otherHost takes locks that no sharedStore sees, and signs its heartbeats as another machine.
type otherHost struct{ sharedStore }

func (otherHost) TryLock(context.Context, string) (func(), error) { return func() {}, nil }

func (h otherHost) Create(ctx context.Context, path string) (io.WriteCloser, error) {
	return h.Memory.Create(ctx, regexp.MustCompile(`\.alive-\w+`).ReplaceAllString(path, ".alive-abc"))
}

func TestSharedConformance(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only time tells that a job has ended")
	}
	committertest.Test(t, sharedStore{storage.NewMemory()}, "/root")
}

func TestJobOnAnotherHost(t *testing.T) {
	for _, resume := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			shared := sharedStore{storage.NewMemory()}
			here := output.Destination{Storage: shared, Folder: "/out"}
			there := committertest.Begin(t, output.Destination{Storage: otherHost{shared}, Folder: "/out", Resume: resume})
			work, files := committertest.Winner(there, 0), committertest.Tree{"part-00000": "live"}
			must(t, committertest.WriteTree(t.Context(), shared, work, files))
			sweep := func(after time.Duration, want committertest.Tree) {
				t.Helper()
				time.Sleep(after)
				must(t, committertest.Begin(t, here).Abort(t.Context()))
				committertest.WantTree(t, shared, work, want)
			}
			sweep(time.Hour, files)
			if resume {
				err := committertest.Run(t.Context(), output.Destination{Storage: shared, Folder: "/out", Resume: true})
				if !errors.Is(err, storage.ErrLocked) || !strings.Contains(err.Error(), "another host") {
					t.Errorf("resuming a live job gave %v", err)
				}
				there.Suspend()
				committertest.Begin(t, output.Destination{Storage: shared, Folder: "/out", Resume: true}).Suspend()
				committertest.WantTree(t, shared, work, files)
				return
			}
			there.Suspend()
			sweep(10*time.Minute, files)
			sweep(10*time.Minute, nil)
		})
	}
}

func TestFolderWithNoHeartbeatYet(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		to := output.Destination{Storage: sharedStore{storage.NewMemory()}, Folder: "/out"}
		draft := committertest.Begin(t, to)
		must(t, draft.Abort(t.Context()))
		must(t, to.Storage.Mkdir(t.Context(), draft.WorkFolder(), 0o700))
		for _, want := range []committertest.Tree{{}, nil} {
			must(t, committertest.Begin(t, to).Abort(t.Context()))
			committertest.WantTree(t, to.Storage, draft.WorkFolder(), want)
			time.Sleep(time.Hour)
		}
	})
}
