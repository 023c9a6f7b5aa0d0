package streaming_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/cluster"
)

func TestAScriptGetsEachTableWhole(t *testing.T) {
	t.Chdir(t.TempDir())
	table := "h\n" + strings.Repeat("row\n", 99)
	for _, name := range []string{"a.csv", "b.TSV", "c.csv"} {
		write(t, "in/"+name, table, 0o644)
	}
	if out, err := exec.Command("gzip", "in/c.csv").CombinedOutput(); err != nil {
		t.Fatal(string(out), err)
	}
	in, _ := filepath.Abs("in")
	// Each run of the mapper prints its first line, and how many it got.
	job := []string{"-input", in, "-mapper", `awk 'NR == 1 { first = $NF } END { if (NR) print first, NR }'`}
	whole := strings.Repeat("h 100\t\n", 3)
	for _, extra := range [][]string{
		{"-Dmapreduce.job.maps=9"},
		{"-Dfs.local.block.size=50"},
		{"-inputformat", "CombineTextInputFormat"},
		{"-inputformat", "CombineTextInputFormat", "-Dmapreduce.job.maps=9"},
	} {
		run(t, "", append(extra, job...)...).want(t, whole)
	}
	(&trial{options: tuskless.Options{Launcher: cluster.Processes{}}}).run(t.Context(), t, job...).want(t, whole)
	run(t, "x\n", append(job, "-inputformat", "CombineTextInputFormat")...).want(t, whole+"x 1\t\n")

	cut := "h 100\t\nh 51\t\nh 51\t\nrow 49\t\nrow 49\t\n"
	run(t, "", append(job, "-Dmapreduce.input.fileinputformat.split.maxsize=200")...).want(t, cut)
	run(t, "", "-input", in, "-mapper", `awk 'END { if (NR) print $1, NR }'`, "-Dfs.local.block.size=200", "-inputformat", "KeyValueTextInputFormat").
		want(t, "row 100\t\nrow 49\t\nrow 49\t\nrow 51\t\nrow 51\t\n")
}

func TestALargeTableGetsAHint(t *testing.T) {
	table := write(t, filepath.Join(t.TempDir(), "a.csv"), strings.Repeat("row\n", 1<<18), 0o644)
	if err := os.Truncate(table, 128<<20); err != nil {
		t.Fatal(err)
	}
	// The mapper fails, so that the file need not be read.
	run(t, "", "-input", table, "-mapper", "false").wantWarning(t, "-inputformat csv")
}
