package streaming_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/cluster"
)

func TestWhatATaskWritesIsItsOwn(t *testing.T) {
	packEnvironment(t)
	outside := t.TempDir()
	files := []string{"tmp.txt", "sub/deep/f", outside + "/file", outside + "/tree/f"}
	for _, name := range files {
		write(t, name, "old\n", 0o644)
	}
	if err := os.Symlink("sub/deep/f", "alias"); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ script, before string }{
		{"cat tmp.txt; cat > tmp.txt; cat tmp.txt", "old"},
		{"cat >> tmp.txt; cat tmp.txt", "old"},
		{"cat >> sub/deep/f; cat sub/deep/f", "old"},
		{"cat >> alias; cat sub/deep/f; rm alias", "old"},
		{"cat >> file; cat file", "old"},
		{"cat >> tree/f; cat tree/f", "old"},
		{"cat >> sub/new; cat sub/deep/f sub/new", "old"},
		{"cat sub/deep/f; rm -r sub; cat > sub; cat sub", "old"},
		{"mv sub/deep moved; cat moved/f -; chmod 500 sub .", "old"},
		{"e/bin/tool; cat >> e/bin/new; cat e/bin/new; rm -f e/bin/tool", "x"},
	} {
		for _, threads := range []int{1, 3} {
			j := trial{input: "1\n2\n3\n", options: tuskless.Options{Threads: threads}}
			j.run(t.Context(), t, "-files", outside+"/file,"+outside+"/tree", "-archives", "env.tgz#e",
				"-Dmapreduce.input.fileinputformat.split.maxsize=2", "-mapper", sh("set -e; "+c.script))
			j.want(t, "1\t\n2\t\n3\t\n"+strings.Repeat(c.before+"\t\n", 3))
		}
	}
	for _, name := range files {
		if got := read(t, name); got != "old\n" {
			t.Errorf("%s now holds %q", name, got)
		}
	}
	if found, _ := filepath.Glob("sub/*"); !slices.Equal(found, []string{"sub/deep"}) {
		t.Errorf("sub now holds %q", found)
	}
}

// largeFolder makes a current directory with a file and a tree that are too large to copy.
func largeFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "big", "x", 0o644)
	if err := os.Truncate("big", 16<<20+1); err != nil {
		t.Fatal(err)
	}
	for i := range 130 {
		write(t, fmt.Sprint("tree/", i), "old\n", 0o644)
	}
}

func TestMentionedFilesAreCopiedPastTheLimits(t *testing.T) {
	largeFolder(t)
	t.Chdir("tree")
	files := map[string]string{"tmp.txt": "old\n", "work/deep/f": "old\n", "0-large": strings.Repeat("x", 2<<20)}
	for name, content := range files {
		write(t, name, content, 0o644)
	}
	for _, name := range []string{"tmp.txt", "./work/deep/f", "work/new", "0-large"} {
		write(t, "m.sh", ". ./n.sh", 0o644)
		write(t, "n.sh", fmt.Sprintf("cat >%[1]s; cat '%[1]s'", name), 0o644)
		j := trial{input: "1\n2\n3\n", options: tuskless.Options{Threads: 2}}
		j.run(t.Context(), t, "-Dmapreduce.input.fileinputformat.split.maxsize=2", "-mapper", "sh m.sh").want(t, "1\t\n2\t\n3\t\n")
	}
	for name, content := range files {
		if read(t, name) != content {
			t.Errorf("%s has changed", name)
		}
	}
}

func TestAWriteThroughALinkFailsTheJob(t *testing.T) {
	largeFolder(t)
	isLink := func(name string) bool { // not where the file system clones, or keeps no access times
		script := fmt.Sprintf(`ls -ldu %[1]s; ls %[1]s/. 2>&1 >/dev/null | true; ls -ldu %[1]s`, name)
		lines := strings.Split(run(t, "", "-mapper", sh(script)).parts[0], "\n")
		return lines[0][0] == 'l' && lines[0] != lines[1]
	}
	for _, c := range []struct{ link, script, changed string }{
		{"big", "echo >> big", "/big changed"},
		{"big", "echo >> big; rm big", "/big changed"},
		{"tree", "echo >> tree/7", "/tree/7 changed"},
		{"tree", "echo > tree/new", "/tree/new changed"},
		{"tree", "echo > tree/brief; rm tree/brief", "/tree"},
	} {
		if !isLink(c.link) {
			t.Logf("a write to %s cannot be seen on this file system", c.link)
			continue
		}
		// Only a task in the middle writes.
		script := sh(`[ $mapreduce_task_partition != 1 ] || { ` + c.script + "; }; cat")
		for _, options := range []tuskless.Options{{Threads: 1}, {Launcher: cluster.Processes{}}} {
			j := trial{input: "1\n2\n3\n", options: options}
			j.run(t.Context(), t, "-Dmapreduce.job.maps=3", "-mapper", script).wantError(t, c.changed)
		}
		for _, reduces := range []string{"0", "5"} { // so that the last reduce task is absent, or has no records
			j := trial{input: "1\n1\n1\n", options: tuskless.Options{Threads: 1}}
			j.run(t.Context(), t, "-Dmapreduce.job.maps=3", "-mapper", script, "-reducer", "uniq", "-numReduceTasks", reduces).wantError(t, c.changed)
		}
	}
}

func TestLinksMayBeReadAndUnusedFilesMayChange(t *testing.T) {
	largeFolder(t)
	here, _ := os.Getwd()
	inTurn := trial{input: "1\n2\n", options: tuskless.Options{Threads: 1}}
	write(t, "bag", strings.Repeat("y", 1<<20+1), 0o755) // a program, which is not copied
	inTurn.run(t.Context(), t, "-Dmapreduce.job.maps=2", "-mapper", sh("head -c 1 big; mv bag big")).want(t, "x\t\nx\t\n")
	run(t, "", "-mapper", sh("head -c 1 big; cat tree/7; sleep 0.02; mkdir tree/__pycache__")).want(t, "xold\t\n")
	run(t, "", "-mapper", sh("sleep 0.02; touch new; echo >> "+here+"/big; echo >> "+here+"/tree/7")).want(t, "")
}
