package fsshell

import (
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"

	"example.com/tuskless/storage"
)

// plainStore hides every optional interface, and trashStore adds one.
type (
	plainStore struct{ storage.FS }
	trashStore struct{ storage.FS }
)

// twoDisks cannot rename a file into another folder.
type twoDisks struct{ storage.FS }

func (s twoDisks) Rename(ctx context.Context, from, to string) error {
	if path.Dir(from) != path.Dir(to) {
		return syscall.EXDEV
	}
	return s.FS.Rename(ctx, from, to)
}

func TestMoveToAnotherDisk(t *testing.T) {
	ctx, memory := t.Context(), storage.NewMemory()
	if err := errors.Join(storage.WriteFile(ctx, memory, "/a/d/f", []byte("text")), memory.Mkdir(ctx, "/b", 0o777)); err != nil {
		t.Fatal(err)
	}
	var said strings.Builder
	shell := Shell{FS: twoDisks{memory}, Stdout: &said, Stderr: &said}
	for _, args := range []string{"-mv /a/d /b", "-ls -R -C /", "-cat /b/d/f"} {
		shell.Run(ctx, strings.Fields(args))
	}
	if want := "/a\n/b\n/b/d\n/b/d/f\ntext"; said.String() != want {
		t.Errorf("got %q, want %q", &said, want)
	}
}

func (s trashStore) Trash(ctx context.Context, path string) (string, error) {
	return path + ".trashed", s.Rename(ctx, path, path+".trashed")
}

func TestNothingIsLost(t *testing.T) {
	memory := storage.NewMemory()
	if err := storage.WriteFile(t.Context(), memory, "/f", []byte("old")); err != nil {
		t.Fatal(err)
	}
	broken := io.MultiReader(strings.NewReader("half"), iotest.ErrReader(errors.New("cut off")))
	for _, step := range []struct {
		fsys              storage.FS
		stdin             io.Reader
		args, says        string
		onlyFile, itsText string
	}{
		{memory, nil, "-rm -r //", "rm: `/': Refusing to remove the root directory\n", "f", "old"},
		{memory, broken, "-put -f - /f", "put: `-': Cut off\n", "f", "old"},
		{plainStore{memory}, strings.NewReader("new"), "-put -f - /f", "", "f", "new"},
		{trashStore{memory}, nil, "-rm /f", "Moved: '/f' to trash at: /f.trashed\n", "f.trashed", "new"},
	} {
		var said strings.Builder
		Shell{FS: step.fsys, Stdin: step.stdin, Stdout: &said, Stderr: &said}.Run(t.Context(), strings.Fields(step.args))
		names, _ := storage.Names(t.Context(), memory, "/")
		text, _ := storage.ReadFile(t.Context(), memory, step.onlyFile)
		if said.String() != step.says || !slices.Equal(names, []string{step.onlyFile}) || string(text) != step.itsText {
			t.Errorf("%s says %q, and leaves %q with %q", step.args, &said, names, text)
		}
	}
}

func TestHumanSize(t *testing.T) {
	for n, want := range map[int64]string{1023: "1023", 4096: "4 K", 4097: "4.0 K", 12345: "12.1 K", 1<<20 - 1: "1.0 M", 1<<63 - 1: "8.0 E"} {
		if got := humanSize(n); got != want {
			t.Errorf("%d is %q, want %q", n, got, want)
		}
	}
}
