package glob_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"example.com/tuskless/internal/hadoop/glob"
	"example.com/tuskless/storage"
)

func tree(t *testing.T, names ...string) storage.FS {
	fsys := storage.NewMemory()
	for _, name := range names {
		if err := storage.WriteFile(t.Context(), fsys, name, nil); err != nil {
			t.Fatal(err)
		}
	}
	return fsys
}

func find(t *testing.T, fsys storage.FS, pattern string) (paths []string, err error) {
	found, err := glob.Find(t.Context(), fsys, pattern)
	for _, info := range found {
		paths = append(paths, info.Path)
	}
	return paths, err
}

func TestFind(t *testing.T) {
	fsys := tree(t, "/a/1", "/a/é", "/a/-", "/a/{", "/b/1", "/b/c/1", "/f")
	for pattern, want := range map[string]string{
		"/*/1": "/a/1 /b/1", "**/1": "/a/1 /b/1", "a//?": "/a/- /a/1 /a/{ /a/é", `a/\1`: "/a/1",
		"a/[0-9]": "/a/1", "a/[!0-9{]": "/a/- /a/é", "a/[^-1é]": "/a/{", "a/[1-]": "/a/- /a/1",
		"{b/{c/,},a/}1": "/a/1 /b/1 /b/c/1", "[ab]/": "/a /b", "*/c/../1": "/a/1 /b/1", "f/*": "", "x/*": "", "}": "",
	} {
		if got, err := find(t, fsys, pattern); strings.Join(got, " ") != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", pattern, got, err, want)
		}
	}
}

func TestBadPatterns(t *testing.T) {
	const digit = "{0,1,2,3,4,5,6,7,8,9}"
	deep := strings.Repeat("{", 50_000) + strings.Repeat("}", 50_000)
	for _, pattern := range []string{"{a", "[a", "x*[]", `a\`, "{a," + strings.Repeat(digit, 5) + "}", strings.Repeat("{a,b}", 60), deep} {
		if _, err := find(t, tree(t), pattern); !errors.Is(err, glob.ErrBadPattern) {
			t.Errorf("%.40s: got %v", pattern, err)
		}
	}
	if got, err := find(t, tree(t, "/31415"), strings.Repeat(digit, 5)); len(got) != 1 {
		t.Errorf("at the limit: got %v, %v", got, err)
	}
}

func FuzzFind(f *testing.F) {
	for _, seed := range []string{"{a,b}/*", `[!a-c]\?`, "a,{b,[}]}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, _ := find(t, tree(t, "/a/1", "/b/c/2"), text); !slices.IsSorted(got) {
			t.Errorf("%q matches %q, out of order", text, got)
		}
		if pieces := glob.SplitList(text); strings.Join(pieces, ",") != text {
			t.Errorf("%q is cut into %q", text, pieces)
		}
		name := "/x" + strings.ReplaceAll(text, "/", "")
		pattern := glob.Escape(name)
		if got, err := find(t, tree(t, name), pattern); !slices.Equal(got, []string{name}) || len(glob.SplitList(pattern)) != 1 {
			t.Errorf("%q matches %q, %v", pattern, got, err)
		}
	})
}
