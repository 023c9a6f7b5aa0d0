package s3

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/tuskless/internal/testkit/committertest"
	"example.com/tuskless/storage"
	"example.com/tuskless/storage/storagetest"
)

func TestConformance(t *testing.T) {
	storagetest.TestFS(t, storage.For(stores, "s3://test"), newSite(t).root)
}

func TestCommitterConformance(t *testing.T) {
	t.Parallel()
	committertest.Test(t, stores, newSite(t).root)
}

func TestJobsOnARoughNetwork(t *testing.T) {
	t.Parallel()
	packed, err := os.ReadFile("../../codec/testdata/split/hadoop-big.bz2")
	must(t, err)
	s := newSite(t).through(roughProxy(t))
	here := s.local(map[string][]byte{"a b+c%.txt": words(400_000), "b.bz2": packed})
	const small = "-Dmapreduce.input.fileinputformat.split.maxsize=150000"
	for _, at := range []site{here, s} {
		at.run("wordcount", small, "-Dmapreduce.job.reduces=3", "@/in", "@/counts")
		at.run("grep", "@/in/*.txt", "@/chain", "w1[0-9]*")
		at.run("streaming", "-input", "@/in/*.txt", "-output", "@/seq", "-mapper", "cat", "-reducer", "cat",
			"-outputformat", "org.apache.hadoop.mapred.SequenceFileOutputFormat")
		at.run("streaming", small, "-input", "@/seq", "-output", "@/text", "-mapper", "cat", "-reducer", "cat",
			"-inputformat", "org.apache.hadoop.mapred.SequenceFileAsTextInputFormat")
	}
	for _, folder := range []string{"counts", "chain", "text"} {
		s.wantSame(here, folder)
	}
}

func TestManyObjects(t *testing.T) {
	t.Parallel()
	files := map[string][]byte{}
	for i := range 1100 {
		files[fmt.Sprintf("f%04d", i)] = fmt.Appendf(nil, "word%d all\n", i)
	}
	s := newSite(t)
	here := s.local(files)
	for _, at := range []site{here, s} {
		at.run("wordcount", "@/in", "@/all")
		at.run("wordcount", "@/in/f10*", "@/some")
	}
	s.wantSame(here, "all")
	s.wantSame(here, "some")
}

func streamingJob(reducer string, more ...string) []string {
	return slices.Concat([]string{"streaming"}, more,
		[]string{"-input", "@/in", "-output", "@/out", "-numReduceTasks", "3", "-mapper", "cat", "-reducer", reducer})
}

func TestFailedJobLeavesNothing(t *testing.T) {
	s := newSite(t)
	s.local(map[string][]byte{"a": words(100_000)})
	job := streamingJob(`sh -c 'cat; test $mapreduce_task_partition != 2'`, "-Dmapreduce.reduce.maxattempts=2")
	if said, err := s.command(job...).CombinedOutput(); err == nil || !bytes.Contains(said, []byte("reduce task 2")) {
		t.Errorf("got %v:\n%s", err, said)
	}
	if _, err := stores.Stat(t.Context(), s.root+"/out"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the output is there: %v", err)
	}
}

func TestSideFilesAndOverwrite(t *testing.T) {
	s := newSite(t)
	here := s.local(map[string][]byte{"a": words(300_000)})
	put := fmt.Sprintf(`sh -c 'cat; %s fs -put %s/in/a $mapreduce_task_output_dir/side-$mapreduce_task_partition'`, *binary, here.root)
	for _, at := range []site{here, s} {
		at.run("wordcount", "-Dmapreduce.job.reduces=4", "@/in", "@/out")
		at.run(streamingJob(put, "--overwrite")...)
	}
	s.wantSame(here, "out")
}

func TestShippedFile(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	here := s.local(map[string][]byte{"a": words(1000)})
	for _, at := range []site{here, s} {
		at.run(streamingJob("cat - shipped", "-files", "@/in/a#shipped")...)
	}
	s.wantSame(here, "out")
}

// killInCommit kills a job once it has completed one upload. It returns the site
// by the endpoint that the job had, since --resume takes another for a change.
func (s site) killInCommit(job ...string) site {
	var completions atomic.Int64
	var isOver atomic.Bool
	firstDone, killed := make(chan bool), make(chan bool)
	s = s.through(proxy(s.T, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodPost && r.URL.Query().Has("uploadId") && !isOver.Load() {
			if completions.Add(1) > 1 {
				<-killed
				return
			}
			defer close(firstDone)
		}
		server.ServeHTTP(w, r)
	}))
	command := s.command(job...)
	must(s.T, command.Start())
	select {
	case <-firstDone:
	case <-time.After(time.Minute):
		s.Error("the job completed no upload, and so is not killed in its commit")
	}
	_, _ = command.Process.Kill(), command.Wait()
	close(killed)
	isOver.Store(true)
	return s
}

func TestKillInMidCommit(t *testing.T) {
	for name, flags := range map[string][]string{"again": nil, "resume": {"--resume"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, job := newSite(t), streamingJob("cat", flags...)
			here := s.local(map[string][]byte{"a": words(100_000)})
			here.run(job...)
			s = s.killInCommit(job...)
			if left, open := s.read("out"), s.openUploads(); len(left) != 1 || len(open) != 3 {
				t.Fatalf("the kill left %d files and the uploads %q", len(left), open)
			}
			if said := s.run(job...); flags != nil && !strings.Contains(said, "Tasks reused = ") {
				t.Errorf("no task was reused:\n%s", said)
			}
			s.wantSame(here, "out")
		})
	}
}

func TestKilledOverwriteIsUndone(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	here := s.local(map[string][]byte{"a": words(100_000)})
	for _, at := range []site{here, s} {
		at.run("wordcount", "-Dmapreduce.job.reduces=4", "@/in", "@/out")
	}
	s.killInCommit(streamingJob("cat", "--overwrite")...)
	if said, _ := s.command(streamingJob("cat")...).CombinedOutput(); !bytes.Contains(said, []byte("already exists")) {
		t.Errorf("the next job said:\n%s", said)
	}
	s.wantSame(here, "out")
	s.run("wordcount", "--overwrite", "@/in", "@/out")
}

func TestKilledChainIsCleared(t *testing.T) {
	if t.Parallel(); runtime.GOOS != "linux" {
		t.Skip("only time tells that the process has ended")
	}
	s, job := newSite(t), []string{"grep", "@/in", "@/out", "w1"}
	s.local(map[string][]byte{"a": words(10_000)})
	s.killInCommit(job...)
	if left, _ := storage.Names(t.Context(), stores, s.root+"/.tuskless"); len(left) != 1 {
		t.Errorf("the kill left %q", left)
	}
	s.run(job...)
}

func TestPeakMemory(t *testing.T) {
	s := newSite(t)
	here := s.local(map[string][]byte{"a": bytes.Repeat(words(1<<20), 120)})
	job := []string{"sort", "--quiet", "--memory", "64MiB", "@/in", "@/out"}
	here.run(job...)
	// A child's rusage would start from this process's own peak.
	command := s.command(job...)
	must(t, command.Start())
	ended, peak := make(chan error), 0
	go func() { ended <- command.Wait() }()
	for running := true; running; {
		select {
		case err := <-ended:
			must(t, err)
			running = false
		case <-time.After(10 * time.Millisecond):
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", command.Process.Pid))
			if _, rest, ok := strings.Cut(string(status), "VmHWM:"); ok {
				peak, _ = strconv.Atoi(strings.Fields(rest)[0])
			}
		}
	}
	if t.Logf("peak: %d KiB", peak); peak > 80<<10 || peak == 0 && runtime.GOOS == "linux" {
		t.Errorf("the peak is %d KiB, and the limit 80 MiB", peak)
	}
	s.wantSame(here, "out")
}

// TestBesideRclone only prints times. The compare script runs it.
func TestBesideRclone(t *testing.T) {
	if *rclone == "" {
		t.Skip("use interop/s3/compare")
	}
	var requests atomic.Int64
	s := newSite(t).through(proxy(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		requests.Add(1)
		time.Sleep(latency)
		server.ServeHTTP(w, r)
	}))
	must(t, storage.WriteFile(t.Context(), stores, s.root+"/large", bytes.Repeat(words(1<<20), 512)))
	times, asked := map[string][]time.Duration{}, map[string]int64{}
	for range 9 {
		for name, command := range map[string]*exec.Cmd{
			"tuskless fs -cat":         s.command("fs", "-cat", "@/large"),
			"tuskless records --count": s.command("records", "--count", "@/large"),
			"rclone cat": exec.CommandContext(t.Context(), *rclone, "cat", "--config", os.DevNull, "--s3-provider", "Minio",
				"--s3-env-auth", "--s3-endpoint", s.endpoint, ":s3:test/"+t.Name()+"/large"),
		} {
			start := time.Now()
			must(t, command.Run())
			times[name] = append(times[name], time.Since(start).Round(time.Millisecond))
			asked[name] = requests.Swap(0)
		}
	}
	for name, all := range times {
		slices.Sort(all)
		t.Logf("%-25s %d requests, median %v of %v", name, asked[name], all[len(all)/2], all)
	}
}

func TestLargeFileIsExclusiveAndMoves(t *testing.T) {
	s, data := newSite(t), bytes.Repeat(words(1<<20), 9)
	from, to := s.root+"/a b+c%", s.root+"/moved/a"
	must(t, storage.WriteFile(t.Context(), stores, from, data))
	if err := storage.WriteFile(t.Context(), stores, from, data[1:]); !errors.Is(err, fs.ErrExist) {
		t.Errorf("the second write: %v", err)
	}
	must(t, stores.Rename(t.Context(), from, to))
	if s.read("moved")["a"] != string(data) {
		t.Error("the bytes differ")
	}
}
