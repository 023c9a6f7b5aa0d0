package input_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"example.com/tuskless/input"
	"example.com/tuskless/storage"
)

type mount struct {
	storage.Local
	isShared bool
}

func (m mount) IsShared(string) bool { return m.isShared }

// A FUSE mount gives a worker another inode number than it gave the driver.
func TestFileNumberedAnew(t *testing.T) {
	for _, c := range []struct{ isShared, isNewer, isRead bool }{{true, false, true}, {true, true, false}, {false, false, false}} {
		path := filepath.Join(t.TempDir(), "log")
		check(t, os.WriteFile(path, []byte("one\n"), 0o666))
		env := input.Env{Storage: mount{isShared: c.isShared}}
		splits, err := input.Text{}.Splits(t.Context(), env, []string{path})
		check(t, err)
		if splits[0].File.ID += "0"; c.isNewer {
			check(t, os.Chtimes(path, time.Time{}, time.Now().Add(time.Hour)))
		}
		if got, err := readSplits(t.Context(), env, splits); !c.isRead {
			wantError(t, err, path+" was replaced")
		} else if err != nil || !slices.Equal(got, []record{{0, "one"}}) {
			t.Errorf("%+v: got %v, %v", c, got, err)
		}
	}
}
