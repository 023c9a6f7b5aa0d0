package taskdir

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/tuskless/storage"
)

// A changingFS writes over a file just before it is opened, or just after.
type changingFS struct {
	storage.Local
	content string
	after   bool
}

func (c changingFS) Open(ctx context.Context, path string) (storage.File, error) {
	file, err := c.Local.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	if c.after {
		info, _ := file.Stat()
		file = fileAsOpened{file, info}
	}
	return file, os.WriteFile(path, []byte(c.content), 0o600)
}

type fileAsOpened struct {
	storage.File
	info storage.Info
}

func (f fileAsOpened) Stat() (storage.Info, error) { return f.info, nil }

func TestAFetchedFileIsWhole(t *testing.T) {
	for _, fsys := range []changingFS{{content: "a longer one"}, {content: "cut", after: true}} {
		from, to := filepath.Join(t.TempDir(), "from"), filepath.Join(t.TempDir(), "to")
		if err := os.WriteFile(from, []byte("first"), 0o600); err != nil {
			t.Fatal(err)
		}
		err := fetch(t.Context(), fsys, from, to)
		got, _ := os.ReadFile(to)
		if fsys.after && (err == nil || !strings.Contains(err.Error(), "cut short")) || !fsys.after && (err != nil || string(got) != fsys.content) {
			t.Errorf("%+v: got %q, %v", fsys, got, err)
		}
	}
}
