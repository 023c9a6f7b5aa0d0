package fileio_test

import (
	"errors"
	"io"
	"io/fs"
	"strings"
	"syscall"
	"testing"

	"example.com/tuskless/internal/store/fileio"
	"example.com/tuskless/internal/testkit/faultyfs"
	"example.com/tuskless/storage"
)

func TestSplitKeepsRootsWhole(t *testing.T) {
	for path, want := range map[string][2]string{
		"/a/b": {"/a", "b"}, "/a": {"/", "a"}, "/": {"/", ""},
		"s3://bucket/a": {"s3://bucket", "a"}, "s3://bucket": {"s3://bucket", ""},
		"hdfs:///a": {"hdfs:///", "a"}, "hdfs:///": {"hdfs:///", ""},
	} {
		if folder, name := fileio.Split(path); [2]string{folder, name} != want {
			t.Errorf("%s is %q in %q, want %q", path, name, folder, want)
		}
	}
}

func TestJoinCleansNothing(t *testing.T) {
	for folder, want := range map[string]string{"": "../x", "/": "/../x", "link": "link/../x", "s3://b/": "s3://b/../x"} {
		if got := fileio.Join(folder, "../x"); got != want {
			t.Errorf("in %q it is %q, want %q", folder, got, want)
		}
	}
}

func TestOnlyCopyMakesFolders(t *testing.T) {
	ctx, source, target := t.Context(), storage.NewMemory(), storage.NewMemory()
	if err := fileio.Write(ctx, source, "/absent/a", strings.NewReader("")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a write in a missing folder gave %v", err)
	}
	err := errors.Join(fileio.Write(ctx, source, "/a", strings.NewReader("data")), fileio.Copy(ctx, source, "/a", target, "/x/y/a"))
	if got, _ := storage.ReadFile(ctx, target, "/x/y/a"); err != nil || string(got) != "data" {
		t.Errorf("the copy holds %q, %v", got, err)
	}
	if err := fileio.Copy(ctx, source, "/a", target, "/x/y/a"); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a second copy gave %v", err)
	}
}

func TestWriteReportsAFaultInAnyStep(t *testing.T) {
	for i, step := range []string{"create", "write", "close"} {
		err := fileio.Write(t.Context(), faultyfs.New(storage.NewMemory(), faultyfs.IOError, i+1), "/a", strings.NewReader("data"))
		if !errors.Is(err, syscall.EIO) || !strings.HasPrefix(err.Error(), step) {
			t.Errorf("a fault in %s gave %v", step, err)
		}
	}
}

func TestOnlyAFullDiskIsAScratchError(t *testing.T) {
	for fault, want := range map[faultyfs.Fault]bool{faultyfs.DiskFull: true, faultyfs.IOError: false} {
		for n := 1; n <= 2; n++ { // the file's creation, and then its write
			file, err := fileio.NewScratch(faultyfs.New(storage.NewMemory(), fault, n), "/tmp")
			if err == nil {
				_, err = io.WriteString(file, "data")
			}
			if _, got := errors.AsType[fileio.ScratchError](err); err == nil || got != want || fileio.IsFull(err) != want {
				t.Errorf("%s in operation %d gave %#v", fault, n, err)
			}
		}
	}
}
