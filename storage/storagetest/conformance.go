// Package storagetest checks implementations of [storage.FS].
package storagetest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/tuskless/storage"
)

// TestFS checks that fsys keeps the contract of [storage.FS] and of the
// optional interfaces that it has. It works in the absolute folder root.
//
// It asks only what an object store can do too. A file need not be visible, nor
// its name be refused, before Close; and permissions and times are not checked.
func TestFS(t *testing.T, fsys storage.FS, root string) {
	for _, check := range []struct {
		name string
		run  func(suite)
	}{
		{"Abs", suite.abs}, {"Read", suite.read}, {"Missing", suite.missing}, {"Create", suite.create},
		{"CreateRace", suite.createRace}, {"List", suite.list}, {"Mkdir", suite.mkdir},
		{"Rename", suite.rename}, {"Remove", suite.remove}, {"ID", suite.id},
		{"Swap", suite.swap}, {"Lock", suite.lock}, {"Prune", suite.prune}, {"Scratch", suite.scratch},
	} {
		t.Run(check.name, func(t *testing.T) {
			s := suite{t, fsys, strings.TrimSuffix(root, "/") + "/" + check.name}
			s.must(fsys.Mkdir(t.Context(), s.root, 0o777))
			check.run(s)
		})
	}
}

// A suite is one check's test and its empty folder.
type suite struct {
	*testing.T
	fsys storage.FS
	root string
}

// A tree holds files' contents by their relative paths.
type tree map[string]string

func (s suite) path(name string) string { return s.root + "/" + name }

func (s suite) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s suite) wantError(err, want error) {
	s.Helper()
	if _, named := errors.AsType[*fs.PathError](err); !named || !errors.Is(err, want) {
		s.Errorf("got error %v, want a *fs.PathError that matches %q", err, want)
	}
}

func (s suite) write(files tree) {
	s.Helper()
	for name, text := range files {
		s.must(storage.WriteFile(s.Context(), s.fsys, s.path(name), []byte(text)))
	}
}

func (s suite) wantTree(want tree) {
	s.Helper()
	got := tree{}
	for entry, err := range storage.Walk(s.Context(), s.fsys, s.root) {
		s.must(err)
		if !entry.Mode.IsDir() {
			text, err := storage.ReadFile(s.Context(), s.fsys, entry.Path)
			s.must(err)
			got[strings.TrimPrefix(entry.Path, s.root+"/")] = string(text)
		}
	}
	if !maps.Equal(got, want) {
		s.Errorf("got files %q, want %q", got, want)
	}
}

func (s suite) stat(name string) storage.Info {
	s.Helper()
	info, err := s.fsys.Stat(s.Context(), s.path(name))
	s.must(err)
	return info
}

func (s suite) wantAbsent(name string) {
	s.Helper()
	_, err := s.fsys.Stat(s.Context(), s.path(name))
	s.wantError(err, fs.ErrNotExist)
}

func (s suite) abs() {
	for _, name := range []string{"a", "a/", "./a", "b/../a", "/a"} {
		if got, err := s.fsys.Abs(s.path(name)); err != nil || got != s.path("a") {
			s.Errorf("Abs(%q) = %q, %v; want %q", s.path(name), got, err, s.path("a"))
		}
	}
	if got, err := s.fsys.Abs(""); err == nil {
		s.Errorf("Abs of an empty path = %q, want an error", got)
	}
}

func (s suite) read() {
	data := make([]byte, 300_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	writer, err := s.fsys.Create(s.Context(), s.path("a"))
	s.must(err)
	for chunk := range slices.Chunk(data, 70_001) {
		chunk = slices.Clone(chunk)
		_, err := writer.Write(chunk)
		s.must(err)
		clear(chunk) // a writer must not keep it
	}
	s.must(writer.Close())
	s.must(s.fsys.Sync(s.Context(), s.path("a")))

	file, err := s.fsys.Open(s.Context(), s.path("a"))
	s.must(err)
	opened, err := file.Stat()
	s.must(err)
	for _, info := range []storage.Info{opened, s.stat("a")} {
		if info.Path != s.path("a") || info.Size != int64(len(data)) || !info.Mode.IsRegular() || info.BlockSize <= 0 {
			s.Errorf("a file of %d bytes is described as %+v", len(data), info)
		}
	}
	var readers sync.WaitGroup
	for _, offset := range []int{0, 1, 70_000, len(data) - 1001, len(data) - 10, len(data), len(data) + 5} {
		readers.Go(func() {
			got := make([]byte, 1000)
			want := data[min(offset, len(data)):min(offset+len(got), len(data))]
			var wantErr error
			if len(want) < len(got) {
				wantErr = io.EOF
			}
			if n, err := file.ReadAt(got, int64(offset)); !bytes.Equal(got[:n], want) || err != wantErr { //nolint:errorlint // the end is io.EOF itself
				s.Errorf("ReadAt(%d) = %d, %v; want the file's %d bytes, %v", offset, n, err, len(want), wantErr)
			}
		})
	}
	readers.Wait()
	s.must(file.Close())
}

func (s suite) missing() {
	s.write(tree{"ab/c": ""}) // to an object store, "a" is a prefix of this
	if _, err := storage.ReadFile(s.Context(), s.fsys, s.path("ab")); err == nil {
		s.Error("a folder was read as a file")
	}
	for _, name := range []string{"a", "a/b"} {
		s.wantAbsent(name)
		_, err := s.fsys.List(s.Context(), s.path(name))
		s.wantError(err, fs.ErrNotExist)
		_, err = storage.Names(s.Context(), s.fsys, s.path(name))
		s.wantError(err, fs.ErrNotExist)
		_, err = storage.ReadFile(s.Context(), s.fsys, s.path(name))
		s.wantError(err, fs.ErrNotExist)
		s.wantError(s.fsys.Rename(s.Context(), s.path(name), s.path("new")), fs.ErrNotExist)
	}
}

func (s suite) create() {
	s.write(tree{"a": "first", "empty": ""})
	for _, name := range []string{"a", "empty"} {
		s.wantError(storage.WriteFile(s.Context(), s.fsys, s.path(name), []byte("second")), fs.ErrExist)
	}
	s.wantTree(tree{"a": "first", "empty": ""})
}

func (s suite) createRace() {
	var racers sync.WaitGroup
	var winner atomic.Pointer[string]
	for i := range 8 {
		racers.Go(func() {
			text := fmt.Sprint(i)
			if err := storage.WriteFile(s.Context(), s.fsys, s.path("a"), []byte(text)); err != nil {
				s.wantError(err, fs.ErrExist)
			} else if winner.Swap(&text) != nil {
				s.Error("two writers created one file")
			}
		})
	}
	racers.Wait()
	if winner.Load() == nil {
		s.Fatal("no writer created the file")
	}
	s.wantTree(tree{"a": *winner.Load()})
}

func (s suite) list() {
	// An object store has the folder "d/" after "d-1" and "d.1".
	want := []string{".hidden", "100%25", "Z", "[a]*?", "_x", "a b+c", "d", "d-1", "d.1", "k=v&#", "日本"}
	files := tree{}
	for _, name := range want {
		if name == "d" {
			name = "d/inner"
		}
		files[name] = name
	}
	s.write(files)
	s.wantTree(files)
	entries, err := s.fsys.List(s.Context(), s.root)
	s.must(err)
	var got []string
	for _, entry := range entries {
		name := strings.TrimPrefix(entry.Path, s.root+"/")
		got = append(got, name)
		if entry.Mode.IsDir() != (name == "d") || name != "d" && entry.Size != int64(len(name)) {
			s.Errorf("%s is listed as %+v", name, entry)
		}
	}
	if !slices.Equal(got, want) {
		s.Errorf("List gave %q, want %q", got, want)
	}
	got, err = storage.Names(s.Context(), s.fsys, s.root)
	s.must(err)
	if slices.Sort(got); !slices.Equal(got, want) {
		s.Errorf("Names gave %q, want %q", got, want)
	}
}

func (s suite) mkdir() {
	s.write(tree{"file": "kept"})
	for range 2 {
		s.must(s.fsys.Mkdir(s.Context(), s.path("a/b"), 0o700))
	}
	s.must(s.fsys.Sync(s.Context(), s.path("a/b")))
	if !s.stat("a").Mode.IsDir() || !s.stat("a/b").Mode.IsDir() {
		s.Error("Mkdir made something that is not a folder")
	}
	if entries, err := s.fsys.List(s.Context(), s.path("a/b")); err != nil || len(entries) > 0 {
		s.Errorf("a new folder lists as %v, %v", entries, err)
	}
	if s.fsys.Mkdir(s.Context(), s.path("file"), 0o777) == nil {
		s.Error("Mkdir succeeded on a file")
	}
	s.wantTree(tree{"file": "kept"})
}

func (s suite) rename() {
	s.write(tree{"a": "1", "b": "2", "d/e/f": "3", "dd/g": "4"})
	s.must(s.fsys.Mkdir(s.Context(), s.path("empty"), 0o777))
	for _, names := range [][2]string{{"a", "b"}, {"a", "empty"}, {"d", "empty"}, {"d", "dd"}, {"d", "b"}} {
		s.wantError(s.fsys.Rename(s.Context(), s.path(names[0]), s.path(names[1])), fs.ErrExist)
	}
	if s.fsys.Rename(s.Context(), s.path("d"), s.path("d/e/d")) == nil {
		s.Error("a folder moved into itself")
	}
	s.must(s.fsys.Rename(s.Context(), s.path("a"), s.path("d/a")))
	s.must(s.fsys.Rename(s.Context(), s.path("d"), s.path("new")))
	s.wantAbsent("d")
	s.wantTree(tree{"new/a": "1", "b": "2", "new/e/f": "3", "dd/g": "4"})
}

func (s suite) remove() {
	s.write(tree{"a": "", "ab": "", "d/e/f": "", "dd/g": ""})
	for _, name := range []string{"a", "d", "absent", "absent/too"} {
		s.must(s.fsys.Remove(s.Context(), s.path(name)))
		s.wantAbsent(name)
	}
	s.wantTree(tree{"ab": "", "dd/g": ""})
}

func (s suite) id() {
	s.write(tree{"a": "old", "b": "new"})
	before := s.stat("a").ID
	if again := s.stat("a").ID; again != before {
		s.Errorf("an untouched file's ID went from %q to %q", before, again)
	}
	s.must(s.fsys.Remove(s.Context(), s.path("a")))
	s.must(s.fsys.Rename(s.Context(), s.path("b"), s.path("a")))
	if s.stat("a").ID == before {
		s.Errorf("another file took the path, and its ID is still %q", before)
	}
}
