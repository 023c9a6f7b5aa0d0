package linked_test

import (
	"os"
	"path/filepath"
	"testing"

	"example.com/tuskless/internal/store/linked"
	"example.com/tuskless/storage"
	"example.com/tuskless/storage/storagetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestStoreConforms(t *testing.T) {
	store, err := linked.Open(t.TempDir())
	must(t, err)
	storagetest.TestFS(t, store, "hdfs:///tests")
}

func TestNoPathLeavesTheStore(t *testing.T) {
	t.Setenv("HADOOP_USER_NAME", "ann")
	folder := filepath.Join(t.TempDir(), "store")
	store, err := linked.Open(folder)
	must(t, err)
	for name, want := range map[string]string{
		".": "/user/ann", "a": "/user/ann/a", "../../../a": "/a", "/../a": "/a", "HDFS:///../a": "/a", "hdfs://": "/",
	} {
		if got, err := store.Abs(name); got != "hdfs://"+want {
			t.Errorf("%s is %s, %v; want %s", name, got, err, want)
		}
	}
	must(t, storage.WriteFile(t.Context(), store, "hdfs:///../a", nil))
	_, err = os.Stat(filepath.Join(folder, "a"))
	must(t, err)
}

func TestFind(t *testing.T) {
	here, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Chdir(here)
	want := linked.Folder(filepath.Join(here, "h"))
	must(t, want.Link([]string{"hadoop"}, "a.jar"))
	must(t, os.Mkdir("mine", 0o777))
	must(t, os.Symlink("../h/bin/hadoop", "mine/hadoop"))
	for _, c := range []struct {
		program, path, home string
		want                linked.Folder
	}{
		{"h/bin/hadoop", "", "", want}, {"hadoop", "h/bin", "", want}, {"mine/hadoop", "", "", want},
		{"hadoop", "", "h", want}, {"hadoop", "", "", ""}, {os.Args[0], "", "", ""},
	} {
		t.Setenv("PATH", c.path)
		t.Setenv("HADOOP_HOME", c.home)
		if got, _ := linked.Find(c.program); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
