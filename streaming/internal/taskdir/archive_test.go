package taskdir

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
)

func file(name string) tar.Header { return tar.Header{Name: name, Size: int64(len(name))} }
func symlink(name, target string) tar.Header {
	return tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}
}
func hardLink(name, target string) tar.Header {
	return tar.Header{Name: name, Typeflag: tar.TypeLink, Linkname: target}
}

// pack returns an archive in which each file holds its name.
func pack(suffix string, headers ...tar.Header) []byte {
	var tarred, packed bytes.Buffer
	tars, zips := tar.NewWriter(&tarred), zip.NewWriter(&packed)
	for _, h := range headers {
		content := h.Name[:min(int64(len(h.Name)), h.Size)]
		_ = tars.WriteHeader(&h)
		_, _ = tars.Write([]byte(content))
		zipped := &zip.FileHeader{Name: h.Name}
		zipped.SetMode(h.FileInfo().Mode())
		w, _ := zips.CreateHeader(zipped)
		_, _ = w.Write([]byte(content + h.Linkname))
	}
	_, _ = tars.Close(), zips.Close()
	switch suffix {
	case ".tar":
		return tarred.Bytes()
	case ".tgz", ".TAR.GZ":
		packed.Reset()
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(tarred.Bytes())
		_ = w.Close()
	}
	return packed.Bytes()
}

// unpackBytes unpacks into "in", beside a file "victim" that must stay as it is.
func unpackBytes(t *testing.T, folder, suffix string, archive []byte) error {
	t.Helper()
	path, victim := filepath.Join(folder, "a"+suffix), filepath.Join(folder, "victim")
	if os.WriteFile(path, archive, 0o600) != nil || os.WriteFile(victim, nil, 0o600) != nil {
		t.Fatal("cannot write")
	}
	err := unpack(t.Context(), path, filepath.Join(folder, "in"))
	found, _ := os.ReadDir(folder)
	if info, statErr := os.Stat(victim); len(found) != 3 || statErr != nil || info.Size() != 0 || info.Mode() != 0o600 {
		t.Errorf("something landed outside: %v", found)
	}
	return err
}

func TestUnpack(t *testing.T) {
	for _, suffix := range []string{".zip", ".jar", ".tar", ".tgz", ".TAR.GZ"} {
		folder := t.TempDir()
		headers := []tar.Header{{Name: "./", Typeflag: tar.TypeDir}, file("lib/a"), symlink("lib64", "lib"), file("lib64/b"),
			symlink("bin/sh", "/bin/sh"), symlink("twice", "../victim"), file("twice")}
		want := map[string]string{"lib64/a": "lib/a", "lib/b": "lib64/b", "twice": "twice"}
		if suffix == ".tar" {
			headers, want["hard"] = append(headers, hardLink("hard", "./lib/a")), "lib/a"
		}
		if err := unpackBytes(t, folder, suffix, pack(suffix, headers...)); err != nil {
			t.Fatal(suffix, err)
		}
		for name, content := range want {
			if got, err := os.ReadFile(filepath.Join(folder, "in", name)); string(got) != content {
				t.Errorf("%s: %s holds %q, %v", suffix, name, got, err)
			}
		}
		if target, _ := os.Readlink(filepath.Join(folder, "in/bin/sh")); target != "/bin/sh" {
			t.Errorf("%s: the link leads to %q", suffix, target)
		}
	}
}

func TestNothingLandsOutside(t *testing.T) {
	for _, suffix := range []string{".zip", ".tar"} {
		for i := range 6 {
			folder := t.TempDir()
			headers := [][]tar.Header{
				{file("a/../../new")},
				{file(folder + "/new")},
				{symlink("up", ".."), file("up/victim")},
				{symlink("up", folder), file("up/deep/new")},
				{symlink("a", "."), symlink("a/b", ".."), symlink("b/new", "x")},
				{symlink("up", ".."), hardLink("hard", "up/victim"), file("hard/x")},
			}[i]
			if err := unpackBytes(t, folder, suffix, pack(suffix, headers...)); err == nil || !strings.HasPrefix(err.Error(), "entry ") {
				t.Errorf("%s %d: got %v", suffix, i, err)
			}
		}
	}
}

func TestBadArchivesAreRefused(t *testing.T) {
	var huge bytes.Buffer
	zips := zip.NewWriter(&huge)
	_, _ = zips.CreateRaw(&zip.FileHeader{Name: "a", UncompressedSize64: 1 << 63})
	_ = zips.Close()
	damaged := pack(".tgz", file("a"))
	damaged[len(damaged)-6]++
	for _, c := range []struct {
		suffix  string
		archive []byte
		want    string
	}{
		{".zip", huge.Bytes(), "over 1024 MiB"},
		{".tar", pack(".tar", tar.Header{Name: "a", Size: 2 << 30}), "over 1024 MiB"},
		{".tar", pack(".tar", tar.Header{Name: "a", Typeflag: tar.TypeFifo}), "not a file"},
		{".tar", pack(".tar", file("abc"))[:513], "unexpected EOF"},
		{".tar", pack(".tar", file("abc"), file("lost"))[:600], "unexpected EOF"},
		{".tgz", damaged, "checksum"},
	} {
		if err := unpackBytes(t, t.TempDir(), c.suffix, c.archive); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
	if full := (unpacker{ctx: t.Context(), entries: mostEntries}); full.admit(0) == nil {
		t.Error("an entry past the limit is admitted")
	}
}

func TestAWrappedEOFDoesNotEndAnArchive(t *testing.T) {
	dropped := fmt.Errorf("the connection was dropped: %w", io.EOF)
	if err := new(unpacker).readTar(iotest.ErrReader(dropped)); !errors.Is(err, dropped) {
		t.Errorf("got %v", err)
	}
}

func TestRoomGrowsWithTheArchive(t *testing.T) {
	for size, want := range map[int64]string{10 << 20: "over 2000 MiB", 400 << 20: "over 65536 MiB"} {
		archive := filepath.Join(t.TempDir(), "sparse.tar")
		if err := os.WriteFile(archive, pack(".tar", tar.Header{Name: "a", Size: 65 << 30}), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Truncate(archive, size); err != nil {
			t.Fatal(err)
		}
		if err := unpack(t.Context(), archive, archive+".d"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
