package storagetest

import (
	"bytes"
	"errors"
	"io"
	"io/fs"

	"example.com/tuskless/storage"
)

// optional skips the check unless the file system is a T.
func optional[T any](s suite) T {
	feature, ok := s.fsys.(T)
	if !ok {
		s.Skipf("%T lacks this optional interface", s.fsys)
	}
	return feature
}

func (s suite) mustIfSupported(err error) {
	s.Helper()
	if errors.Is(err, errors.ErrUnsupported) {
		s.Skip(err)
	}
	s.must(err)
}

func (s suite) swap() {
	swapper := optional[storage.Swapper](s)
	s.write(tree{"a/x": "1", "b/y": "2"})
	s.mustIfSupported(swapper.Swap(s.Context(), s.path("a"), s.path("b")))
	s.wantError(swapper.Swap(s.Context(), s.path("a"), s.path("absent")), fs.ErrNotExist)
	s.wantTree(tree{"b/x": "1", "a/y": "2"})
}

func (s suite) lock() {
	locker := optional[storage.Locker](s)
	release, err := locker.TryLock(s.Context(), s.root)
	s.mustIfSupported(err)
	_, err = locker.TryLock(s.Context(), s.root)
	s.wantError(err, storage.ErrLocked)
	release()
	release, err = locker.TryLock(s.Context(), s.root)
	s.must(err)
	release()
	_, err = locker.TryLock(s.Context(), s.path("absent"))
	s.wantError(err, fs.ErrNotExist)
}

func (s suite) prune() {
	pruner := optional[storage.Pruner](s)
	s.write(tree{"full/a": ""})
	s.must(s.fsys.Mkdir(s.Context(), s.path("empty"), 0o777))
	s.must(pruner.Prune(s.Context(), s.path("empty")))
	s.wantAbsent("empty")
	for _, name := range []string{"full", "full/a"} {
		if pruner.Prune(s.Context(), s.path(name)) == nil {
			s.Errorf("Prune succeeded on %s", name)
		}
	}
	s.wantTree(tree{"full/a": ""})
}

// scratch checks the file system's own scratch files, or else local ones.
func (s suite) scratch() {
	file, err := storage.NewScratch(s.fsys, s.TempDir())
	s.must(err)
	var want []byte
	for _, text := range []string{"first", "second"} {
		_, err := io.WriteString(file, text)
		s.must(err)
		want = append(want, text...)
		got := make([]byte, 20)
		if n, err := file.ReadAt(got, 2); !bytes.Equal(got[:n], want[2:]) || err != io.EOF {
			s.Errorf("read %q, %v; want %q, EOF", got[:n], err, want[2:])
		}
	}
	s.must(file.Close())
}
