package input_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/tuskless/input"
	"example.com/tuskless/storage"
)

func TestList(t *testing.T) {
	// The working folder's own name is no pattern.
	temp, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	root := filepath.Join(temp, "w[1]{,")
	env := input.Env{Storage: storage.Local{}}
	for name := range strings.SplitSeq("d/b|d/a|d/_SUCCESS|d/.crc|t/x|t/s/y|t/_h/z|_d/x|e/_SUCCESS|a b:c|n[1]|p,q|o{|k[|m1|m[1]|p|q|r1|*z|az|s\\t|st|loop/f|dead/f", "|") {
		check(t, storage.WriteFile(t.Context(), env.Storage, root+"/"+name, nil))
	}
	t.Chdir(root)
	check(t, errors.Join(os.Symlink(".", "loop/again"), os.Symlink("gone", "dead/link"), os.Symlink("d/a", "link"),
		os.Symlink("gone", "r[1]"), os.Symlink("t/s", "deep")))
	recursive := input.Settings{Recursive: true}
	for _, c := range []struct {
		path, want string
		settings   input.Settings
	}{
		{path: "d", want: "d/a d/b"},
		{path: "./d/,d/a", want: "d/a d/b d/a"},
		{path: "d/{b,a,a,none}", want: "d/a d/b"},
		{path: "{d/a,t/{x,s}}", want: "d/a t/s/y t/x"},
		{path: "t/*", want: "t/s/y t/x"},
		{path: "_d*/x", want: "_d/x"},
		{path: "e", want: ""},
		{path: "link,a b:c", want: "link a b:c"},
		{path: "n[1],k[", want: "n[1] k["},
		{path: "p,q", want: "p,q"},
		{path: "o{", want: "o{"},
		{path: "m[1]", want: "m[1]"},
		{path: "m[1],*z,s\\t", want: "m[1] *z s\\t"},
		{path: "m[0-1],q,p", want: "m1 q p"},
		{path: "r[1]", want: "!Input path does not exist: file:r[1] (it is a link"},
		{path: "deep/../x,dee?/../x", want: "t/x t/x"},
		{path: input.Literal("m[1]"), want: "m[1]"},
		{path: "file://" + input.Literal(root) + "/d/[!a]", want: "d/b"},
		{path: "t", want: "t/s/y t/x", settings: recursive},
		{path: "t", want: "t/x", settings: input.Settings{SkipFolders: true}},
		{path: "t", want: "!Not a file: file:t/s"},
		{path: "none,d,e/*", want: "!Input path does not exist: file:none\nInput Pattern file:e/* matches 0 files"},
		{path: "d/_SUCCESS", want: "!Input path does not exist: file:d/_SUCCESS (a name that starts with _ or . is hidden"},
		{path: "d,", want: `!the input "d," holds an empty path`},
		{path: "{d", want: "!{d: illegal file pattern"},
		{path: "dead", want: "!Input path does not exist: file:dead/link (it is a link"},
		{path: "loop", want: "!loop/again is a link to a folder that holds it", settings: recursive},
	} {
		env.Settings = c.settings
		files, err := input.List(t.Context(), env, []string{c.path})
		var names []string
		for _, file := range files {
			names = append(names, file.Path)
		}
		got := strings.Join(names, " ")
		if err != nil {
			got = "!" + err.Error()
		}
		got = strings.ReplaceAll(got, root+"/", "")
		if got != c.want && (err == nil || !strings.HasPrefix(c.want, "!") || !strings.HasPrefix(got, c.want)) {
			t.Errorf("%s: got %q, want %q", c.path, got, c.want)
		}
		if errors.Is(err, fs.ErrNotExist) != strings.HasPrefix(c.want, "!Input") {
			t.Errorf("%s: %v is of the wrong kind", c.path, err)
		}
	}
}

func TestListWarns(t *testing.T) {
	root := t.TempDir()
	env := input.Env{Storage: storage.Local{}}
	for name := range strings.FieldsSeq("d/a d/_1 d/_2 d/.3 d/_4 d/_5 job/part job/_SUCCESS job/.part.crc job/_logs/x job/.git/x t/x t/_old/y") {
		check(t, storage.WriteFile(t.Context(), env.Storage, root+"/"+name, []byte("text")))
	}
	t.Chdir(root)
	check(t, os.Symlink("t/x", "link"))
	for paths, want := range map[string]string{
		"job":              "",
		"job/*":            "",
		"t":                "",
		"t/*":              "hidden from jobs: t/_old",
		"d":                "hidden from jobs: d/.3, d/_1, d/_2 and 2 more",
		"{t,job}/{x,part}": "matches nothing: t/part, job/x",
		"t/{x,x}":          "",
		"t,t/x,t":          "read each time: t/x",
		"t,link":           "read each time: link",
	} {
		var warnings []string
		env.Warn = func(text string) { warnings = append(warnings, strings.ReplaceAll(text, root+"/", "")) }
		_, err := input.List(t.Context(), env, []string{paths})
		check(t, err)
		if len(warnings) != min(len(want), 1) || !strings.HasSuffix(strings.Join(warnings, ""), want) {
			t.Errorf("%s: got %q, want %q", paths, warnings, want)
		}
	}
}
