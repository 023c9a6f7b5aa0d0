package outdir

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"example.com/tuskless/storage"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A lateStore's clock is a day behind.
type lateStore struct{ storage.FS }

func (s lateStore) Stat(ctx context.Context, path string) (storage.Info, error) {
	info, err := s.FS.Stat(ctx, path)
	info.ModTime = info.ModTime.Add(-24 * time.Hour)
	return info, err
}

func (s lateStore) List(ctx context.Context, folder string) (entries []storage.Info, err error) {
	entries, err = s.FS.List(ctx, folder)
	for i := range entries {
		entries[i], _ = s.Stat(ctx, entries[i].Path)
	}
	return entries, err
}

func TestSilence(t *testing.T) {
	for _, fsys := range []storage.FS{storage.NewMemory(), lateStore{storage.NewMemory()}} {
		synctest.Test(t, func(t *testing.T) {
			after := func(wait time.Duration, want bool) {
				t.Helper()
				time.Sleep(wait)
				if synctest.Wait(); Abandoned(t.Context(), fsys, "/work") != want {
					t.Errorf("%T after %v: want abandoned to be %t", fsys, wait, want)
				}
			}
			must(t, fsys.Mkdir(t.Context(), "/work", 0o700))
			after(time.Hour, false)
			stop, err := Beat(t.Context(), fsys, "/work")
			must(t, err)
			after(time.Hour, false)
			stop()
			after(longestSilence-beatInterval, false)
			after(2*beatInterval, true)
			if names, _ := storage.Names(t.Context(), fsys, "/work"); len(names) != 1 {
				t.Errorf("the folder holds %q", names)
			}
		})
	}
}

func TestEndedProcess(t *testing.T) {
	child := exec.CommandContext(t.Context(), "true")
	must(t, child.Run())
	for beat, want := range map[string]bool{
		fmt.Sprintf(beatFormat, thisMachine(), child.Process.Pid, 7):   runtime.GOOS == "linux",
		fmt.Sprintf(beatFormat, thisMachine(), os.Getpid(), 7):         false,
		fmt.Sprintf(beatFormat, thisMachine()+1, child.Process.Pid, 7): false,
		fmt.Sprintf(beatFormat, unknownMachine, child.Process.Pid, 7):  false,
	} {
		fsys := storage.NewMemory()
		must(t, storage.WriteFile(t.Context(), fsys, "/work/"+beat, nil))
		if Abandoned(t.Context(), fsys, "/work") != want {
			t.Errorf("%s: want abandoned to be %t", beat, want)
		}
	}
}
