package cli_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

// stopWithin is what the manual promises of Ctrl-C and SIGTERM.
const stopWithin = 2 * time.Second

// Each script below writes a line to the pipe $ALIVE once its phase is reached,
// and all its processes hold that pipe for as long as they live.
var stuckScripts = map[string]string{
	"sleeps":   `exec 9>"$ALIVE"; sleep 60 & echo half; echo >&9; wait`,
	"deaf":     `exec 9>"$ALIVE"; trap '' INT TERM HUP; sleep 60 & echo >&9; while :; do sleep 1; done`,
	"stopped":  `exec 9>"$ALIVE"; echo >&9; kill -STOP 0`,
	"mute":     `exec 9>"$ALIVE" <&- >&- 2>&-; echo >&9; sleep 60`,
	"gone":     `exec 9>"$ALIVE"; sleep 60 & echo >&9`,
	"spills":   `exec 9>"$ALIVE"; seq 200000; echo >&9; yes`,
	"floods":   `exec 9>"$ALIVE"; seq 20000 >&2; echo >&9; yes >&2`,
	"merges":   `exec 9>"$ALIVE"; read line; echo "$line"; echo >&9; sleep 60`,
	"detaches": `exec 9>"$ALIVE"; sleep 60 >/dev/null 2>&1 & echo >&9`,
}

// A doomedJob runs in a folder of its own until it gets a signal.
type doomedJob struct {
	*exec.Cmd
	t *testing.T
}

func newDoomedJob(t *testing.T, args ...string) doomedJob {
	j := doomedJob{exec.Command("tuskless", args...), t}
	j.Dir = t.TempDir()
	j.Env = append(os.Environ(), "TMPDIR="+j.path("tmp"), "ALIVE="+j.path("pipe"), "GORACE=atexit_sleep_ms=0")
	j.must(os.Mkdir(j.path("tmp"), 0o777))
	j.must(os.Mkdir(j.path("results"), 0o777))
	j.must(syscall.Mkfifo(j.path("pipe"), 0o600))
	j.must(os.WriteFile(j.path("in"), []byte("a\n"), 0o666))
	return j
}

func (j doomedJob) path(name string) string { return filepath.Join(j.Dir, name) }

func (j doomedJob) must(err error) {
	j.t.Helper()
	if err != nil {
		j.t.Fatal(err)
	}
}

func (j doomedJob) start() {
	j.must(j.Start())
	j.t.Cleanup(func() { _ = j.Process.Kill() })
}

// awaitScript returns the pipe that the script's processes hold.
func (j doomedJob) awaitScript() *os.File {
	alive, err := os.Open(j.path("pipe"))
	j.must(err)
	j.t.Cleanup(func() { _ = alive.Close() })
	_, err = alive.Read(make([]byte, 1))
	j.must(err)
	return alive
}

func (j doomedJob) wantNoProcess(alive *os.File) {
	since := time.Now()
	if _, _ = io.Copy(io.Discard, alive); time.Since(since) > 30*time.Second {
		j.t.Error("a process outlived the job")
	}
}

func (j doomedJob) stop(signal syscall.Signal, status int) {
	j.t.Helper()
	j.must(j.Process.Signal(signal))
	defer time.AfterFunc(stopWithin, func() { _ = j.Process.Kill() }).Stop()
	if _ = j.Wait(); j.ProcessState.ExitCode() != status {
		j.t.Errorf("got %v, want exit status %d within %v", j.ProcessState, status, stopWithin)
	}
	j.wantEmpty("results")
	j.wantEmpty("tmp")
}

func (j doomedJob) wantEmpty(folder string) {
	j.t.Helper()
	if left, err := os.ReadDir(j.path(folder)); len(left) > 0 || err != nil {
		j.t.Errorf("%s holds %v (error: %v)", folder, left, err)
	}
}

func stuckStreaming(t *testing.T, script string, args ...string) doomedJob {
	j := newDoomedJob(t, append([]string{"streaming", "--memory=1MiB", "-input", "in", "-output", "results/out"}, args...)...)
	j.must(os.WriteFile(j.path("stuck"), []byte(stuckScripts[script]), 0o666))
	return j
}

func TestSignalsStopScripts(t *testing.T) {
	const stuck = "sh stuck"
	for i, c := range []struct {
		script string
		args   []string
	}{
		{"sleeps", []string{"-mapper", stuck, "-numReduceTasks", "0"}},
		{"deaf", []string{"-mapper", stuck}},
		{"stopped", []string{"-mapper", stuck}},
		{"mute", []string{"-mapper", stuck}},
		{"gone", []string{"-mapper", stuck}},
		{"spills", []string{"-mapper", stuck}},
		{"floods", []string{"-mapper", stuck}},
		{"deaf", []string{"-mapper", "seq 100000", "-combiner", stuck, "-reducer", "cat"}},
		{"deaf", []string{"-mapper", "cat", "-reducer", stuck}},
		{"merges", []string{"-mapper", "seq 300000", "-reducer", stuck}},
	} {
		t.Run(c.script, func(t *testing.T) {
			j := stuckStreaming(t, c.script, c.args...)
			j.start()
			alive := j.awaitScript()
			j.stop([]syscall.Signal{syscall.SIGINT, syscall.SIGTERM}[i%2], 6)
			j.wantNoProcess(alive)
		})
	}
}

func TestSignalStopsAJobThatReadsAPipe(t *testing.T) {
	j := newDoomedJob(t, "sort", "-", "results/out")
	stdin, err := j.StdinPipe()
	j.must(err)
	j.start()
	_, err = stdin.Write(bytes.Repeat([]byte("a line\n"), 200_000)) // more than a pipe holds
	j.must(err)
	j.stop(syscall.SIGINT, 130)
}

// A pipe that stays silent stands for a file system that does not answer.
func TestSignalStopsAJobThatIsPlanning(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{
		{"sort", "pipe", "results/out"},
		{"sort", "-conf", "pipe", "in", "results/out"},
	} {
		j := newDoomedJob(t, args...)
		j.start()
		pipe, err := os.OpenFile(j.path("pipe"), os.O_WRONLY, 0)
		j.must(err)
		j.stop(syscall.SIGTERM, 143)
		j.must(pipe.Close())
	}
}

// As under `2>&1 | less`.
func TestSignalStopsAJobWhoseLogIsNotRead(t *testing.T) {
	t.Parallel()
	j := stuckStreaming(t, "sleeps", "-mapper", `sh -c 'yes >&2 & sleep 0.2; sh stuck'`)
	_, err := j.StderrPipe()
	j.must(err)
	j.start()
	alive := j.awaitScript()
	j.stop(syscall.SIGTERM, 143) // it cannot print its last line
	j.wantNoProcess(alive)
}

func TestNextRunClearsUpAfterKill9(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux ties a group to the engine")
	}
	mapred, err := exec.LookPath("mapred") // which also leaves a pipe for `job -kill`
	if err != nil {
		t.Fatal(err)
	}
	j := stuckStreaming(t, "deaf", "-mapper", "sh stuck")
	j.Path, j.Args[0] = mapred, mapred
	j.start()
	alive := j.awaitScript()
	j.must(j.Process.Kill())
	_ = j.Wait()
	j.wantNoProcess(alive)

	next := exec.Command(mapred, strings.Fields("streaming -input in -output results/out -mapper cat")...)
	next.Dir, next.Env = j.Dir, j.Env
	if log, err := next.CombinedOutput(); err != nil {
		j.must(fmt.Errorf("%w\n%s", err, log))
	}
	j.must(os.RemoveAll(j.path("results/out")))
	j.wantEmpty("results")
	j.wantEmpty("tmp")
}

// With tasks this short, a kill often comes just after a child has started.
func TestKill9EndsChildrenThatAreStarting(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux ties a group to the engine")
	}
	for i := range 15 {
		j := stuckStreaming(t, "detaches", "-mapper", "sh stuck", "--threads=4", "-Dmapreduce.input.fileinputformat.split.maxsize=2")
		j.must(os.WriteFile(j.path("in"), bytes.Repeat([]byte("a\n"), 1000), 0o666))
		j.start()
		alive := j.awaitScript()
		time.Sleep(time.Duration(i) * time.Millisecond)
		j.must(j.Process.Kill())
		_ = j.Wait()
		j.wantNoProcess(alive)
	}
}
