package storage_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"example.com/tuskless/storage"
	"example.com/tuskless/storage/storagetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestLocal(t *testing.T) { storagetest.TestFS(t, storage.Local{}, t.TempDir()) }

func TestMemory(t *testing.T) { storagetest.TestFS(t, storage.NewMemory(), "/") }

func TestAbs(t *testing.T) {
	t.Chdir("/")
	for _, fsys := range []storage.FS{storage.Local{}, storage.NewMemory()} {
		for path, want := range map[string]string{
			"a/b": "/a/b", "file:/a": "/a", "file:///a%20b": "/a%20b", "FILE://localhost/a": "/a",
			"12:30.log": "/12:30.log", "file:a": "/file:a",
		} {
			if got, err := fsys.Abs(path); got != want {
				t.Errorf("%T.Abs(%q) = %q, %v; want %q", fsys, path, got, err, want)
			}
		}
		for path, want := range map[string]string{"file://data/a": "write file:///data/a", "ftp://a/b": "ftp:// is not supported"} {
			if _, err := fsys.Abs(path); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%T.Abs(%q) gave error %v, want %q", fsys, path, err, want)
			}
		}
	}
}

func TestKeyInURIIsRefusedUnseen(t *testing.T) {
	storage.Register("keyed", func(string, map[string]string) (storage.FS, error) { return storage.NewMemory(), nil })
	for _, uri := range []string{
		"s3a://id:hunter2@b/a", "s3a://id:hunter2/x@b/a", "S3://id:/hunter2@b", "s3n://id:12/hunter2@b", "s3a://id:hunter2/",
		"hdfs://ann:hunter2/x@node:8020/a", "keyed://id:hunter2/x@b/a", "keyed://id:hunter2]@b/a",
	} {
		mux := storage.NewMux(nil)
		_, routed := mux.Stat(t.Context(), uri)
		_, local := storage.Local{}.Abs(uri)
		_, byDefault := storage.NewMux(map[string]string{"fs.defaultFS": uri}).Abs("a")
		for _, err := range []error{routed, local, byDefault, mux.Rename(t.Context(), "/a", uri)} {
			if err == nil || !strings.Contains(err.Error(), "may not stand") || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%s: got %v", uri, err)
			}
		}
	}
	for _, uri := range []string{"keyed://node:8020/a:b@c", "keyed://[::1]:8020/a", "keyed://[::1]/a", "keyed:///a@b"} {
		if _, err := storage.NewMux(nil).Route(uri); err != nil {
			t.Errorf("%s: %v", uri, err)
		}
	}
}

func TestLocalLinks(t *testing.T) {
	ctx, local, root := t.Context(), storage.Local{}, t.TempDir()
	must(t, storage.WriteFile(ctx, local, root+"/data/a", []byte("kept")))
	must(t, os.Mkdir(root+"/links", 0o777))
	must(t, os.Symlink("../data", root+"/links/folder"))
	must(t, os.Symlink("absent", root+"/links/nowhere"))
	entries, err := local.List(ctx, root+"/links")
	must(t, err)
	if len(entries) != 2 || !entries[0].Mode.IsDir() || entries[1].Mode&fs.ModeSymlink == 0 {
		t.Errorf("links are listed as %+v", entries)
	}

	must(t, os.Symlink(".", root+"/links/self"))
	for _, err = range storage.Walk(ctx, local, root) {
	}
	if !errors.Is(err, syscall.ELOOP) {
		t.Errorf("a walk into a loop ended with %v", err)
	}

	must(t, local.Remove(ctx, root+"/links"))
	_, err = local.Stat(ctx, root+"/data/a")
	must(t, err)
}

func TestLocalLargeWrites(t *testing.T) {
	name, data := t.TempDir()+"/a", bytes.Repeat([]byte("0123456"), 1<<20)
	must(t, storage.WriteFile(t.Context(), storage.Local{}, name, data))
	if got, err := os.ReadFile(name); !bytes.Equal(got, data) {
		t.Errorf("read %d bytes, %v; want the %d written", len(got), err, len(data))
	}
}

func TestLocalScratch(t *testing.T) {
	folder := t.TempDir()
	scratch, err := storage.NewScratch(storage.Local{}, folder)
	must(t, err)
	defer scratch.Close()
	if entries, err := os.ReadDir(folder); err != nil || len(entries) > 0 {
		t.Errorf("an open scratch file shows as %v, %v", entries, err)
	}
	absent := filepath.Join(folder, "absent")
	if _, err := storage.NewScratch(storage.Local{}, absent); err == nil || !strings.Contains(err.Error(), "in "+absent+":") {
		t.Errorf("got error %v, want one that names the folder", err)
	}
	t.Setenv("TMPDIR", folder)
	if got := storage.TempFolder(); got != folder {
		t.Errorf("TempFolder() = %q with TMPDIR=%s", got, folder)
	}
}
