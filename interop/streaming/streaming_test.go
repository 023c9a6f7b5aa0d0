package streaming

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/testscript"

	"example.com/tuskless/internal/app/cli"
)

var (
	classPath = flag.String("hadoop", "", "also run the cases through the Hadoop on this class `path`")
	record    = flag.Bool("record", false, "with -hadoop, write the answers into the tables")
)

const jvms = 2

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"hadoop": cli.Main, "mapred": cli.Main})
}

func TestCases(t *testing.T) {
	var idle chan *hadoop
	if *classPath != "" {
		idle = make(chan *hadoop, jvms)
		for range jvms {
			idle <- startHadoop(t)
		}
		for _, file := range largeFiles() {
			t.Run("large/"+file.name, func(t *testing.T) {
				t.Parallel()
				file.readBack(t, borrow(t, idle))
			})
		}
	} else if *record {
		t.Fatal("-record needs -hadoop: use interop/streaming/run -record")
	}
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("there are no tables")
	}
	for _, path := range paths {
		tb, cases := readTable(t, path)
		for _, c := range cases {
			t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar")+"/"+c.name, func(t *testing.T) {
				t.Parallel()
				ours := runTuskless(t, c)
				if idle != nil {
					compareLive(t, tb, c, borrow(t, idle), ours)
				}
				compareRecorded(t, tb, c, ours)
			})
		}
	}
}

func borrow(t *testing.T, idle chan *hadoop) *hadoop {
	h := <-idle
	t.Cleanup(func() { idle <- h })
	return h
}

func compareLive(t *testing.T, tb *table, c testCase, h *hadoop, ours outcome) {
	theirs := h.run(t, c)
	if testing.Verbose() {
		t.Logf("Hadoop's log:\n%s", theirs.log)
	}
	got, want := ours.answer(t, c), theirs.answer(t, c)
	if *record {
		tb.record(t, c, want, got)
	}
	same(t, "Hadoop's answer", want, tb.answer(c, "hadoop"))
	if got == want {
		c.readBack(t, h, ours, theirs)
	}
}

func compareRecorded(t *testing.T, tb *table, c testCase, ours outcome) {
	got, want := ours.answer(t, c), tb.answer(c, "hadoop")
	switch {
	case want == "":
		t.Fatal("no answer is recorded: use interop/streaming/run -record")
	case c.differs() && got == want:
		t.Fatal("the case is marked as differing, but the answers are the same")
	case c.differs():
		want = tb.answer(c, "tuskless")
	}
	if !same(t, "Tuskless's answer", got, want) {
		t.Logf("Tuskless's log:\n%s", ours.log)
	}
}

func same(t *testing.T, what, got, want string) bool {
	t.Helper()
	if got != want {
		t.Errorf("%s is wrong:\n%s", what, diff.Diff("want", []byte(want), "got", []byte(got)))
	}
	return got == want
}

func runTuskless(t *testing.T, c testCase) outcome {
	dir := t.TempDir()
	c.layOut(t, dir)
	return runScript(t, dir, c.script, "TMPDIR="+t.TempDir())
}

func runScript(t *testing.T, dir, script string, env ...string) outcome {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var stdout, log strings.Builder
	sh := exec.CommandContext(ctx, "sh", "-ec", script)
	sh.Dir, sh.Env = dir, append(environment(dir), env...)
	sh.Stdout, sh.Stderr, sh.WaitDelay = &stdout, &log, time.Second
	if err := sh.Run(); sh.ProcessState == nil || ctx.Err() != nil {
		t.Fatalf("%v\n%s", err, &log)
	}
	return outcome{dir, stdout.String(), log.String(), sh.ProcessState.ExitCode()}
}

// environment has nothing of the caller's that could change an answer.
func environment(dir string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "GORACE=atexit_sleep_ms=0",
		"HADOOP_CONF_DIR=" + filepath.Join(dir, "conf"),
		"mapred=org.apache.hadoop.mapred", "lib=org.apache.hadoop.mapred.lib", "codecs=org.apache.hadoop.io.compress",
	}
}
