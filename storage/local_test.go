package storage

import (
	"errors"
	"io/fs"
	"os"
	"testing"
)

func TestRenamePortably(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("a", []byte("a"), 0o666), os.WriteFile("b", nil, 0o666),
		os.Mkdir("d", 0o777), os.Mkdir("empty", 0o777)); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		from, to string
		want     error
	}{
		{"a", "b", fs.ErrExist}, {"d", "empty", fs.ErrExist}, {"a", "d/a", nil}, {"a", "c", fs.ErrNotExist}, {"d", "e", nil},
	} {
		if err := renamePortably(step.from, step.to); !errors.Is(err, step.want) {
			t.Errorf("%+v: got %v", step, err)
		}
	}
	if got, err := os.ReadFile("e/a"); string(got) != "a" {
		t.Errorf("the moved file holds %q, %v", got, err)
	}
}

func TestDotsAfterALink(t *testing.T) {
	root, err := Local{}.Resolve(t.Context(), t.TempDir())
	if err := errors.Join(err, os.MkdirAll(root+"/far/deep", 0o777), os.Symlink("far/deep", root+"/link"),
		os.Symlink("gone", root+"/dead"), os.WriteFile(root+"/far/x", []byte("far"), 0o666), os.WriteFile(root+"/x", nil, 0o666)); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ from, name, want string }{
		{"", "link/../x", "/far/x"},
		{"", "link/./..//x", "/far/x"},
		{"", "link/../../link/y", "/link/y"},
		{"", "link/new/../../x", "/far/x"},
		{"", "far/../x", "/x"},
		{"", "file://" + root + "/link/..", "/far"},
		{"/link", "../x", "/far/x"},
		{"/link", "a..b", "/link/a..b"},
	} {
		t.Chdir(root + c.from)
		if got, err := (Local{}).Abs(c.name); got != root+c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
	if got, err := (Local{}).Abs(root + "/dead/../x"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("past a dangling link: got %q, %v", got, err)
	}
	if got, err := ReadFile(t.Context(), Local{}, "../x"); string(got) != "far" {
		t.Errorf("read %q, %v", got, err)
	}
	if err := (Local{}).Mkdir(t.Context(), root+"/link/../a/b", 0o777); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(root + "/a"); err == nil {
		t.Error("Mkdir made a parent beside the link")
	}
}
