package task

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/tuskless/input"
	"example.com/tuskless/internal/engine/monitor"
	"example.com/tuskless/internal/shuffle"
	"example.com/tuskless/internal/testkit/faultyfs"
	"example.com/tuskless/output"
	"example.com/tuskless/progress"
	"example.com/tuskless/run"
	"example.com/tuskless/storage"
)

func memoryRunner(t *testing.T, options run.Options) *Runner {
	r := &Runner{Options: options, JobID: "job_1_1", Monitor: monitor.New(nil)}
	if r.Memory = 32 << 20; r.Storage == nil {
		r.Storage = storage.NewMemory()
	}
	if err := r.Fit(nil, 0); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

// mapStage returns a stage whose task N reads a split that starts at N, and calls each.
func mapStage(tasks int, each func(a *Attempt, start int64, to Target) error) *Stage {
	s := &Stage{Plan: Plan{Tasks: tasks, ReadsFiles: true, Partitions: 1, WorkFolder: "/work"}}
	for start := range int64(tasks) {
		s.Splits = s.Splits.Append(0, input.Split{Start: start})
	}
	s.Name = progress.Map
	s.Shuffle = func(*Attempt, int, [][]byte) shuffle.Spec { return shuffle.Spec{Partitions: 1} }
	s.Run = func(a *Attempt, inputs iter.Seq[Input], to Target) error {
		for in := range inputs {
			a.Fail(each(a, in.Start, to))
		}
		return a.Err()
	}
	return s
}

func attemptAll(t *testing.T, r *Runner, s *Stage) (Success, *Failure) {
	return r.Attempt(t.Context(), s, Try{Tasks: Batch{End: s.Tasks}.All})
}

// printStage returns a stage that writes each record of maps as a line of its part file.
func printStage(maps Output) *Stage {
	s := &Stage{Plan: Plan{Tasks: 1, Inputs: [][]Output{{maps}}, WorkFolder: "/work"}}
	s.Name, s.Stateless = progress.Reduce, true
	s.CreateStream = func(ctx context.Context, part output.Part) (io.WriteCloser, error) {
		return part.Storage.Create(ctx, part.Folder+"/"+part.Name)
	}
	s.Run = func(a *Attempt, inputs iter.Seq[Input], to Target) error {
		for in := range inputs {
			for sorted := in.Sorted[0]; sorted.Next(); {
				if to.Buffer.Bytes = fmt.Appendf(to.Buffer.Bytes, "%s %s\n", sorted.Key(), sorted.Value()); to.Buffer.Full() {
					a.Fail(to.Buffer.Flush())
				}
			}
			a.Fail(in.Sorted[0].Err())
		}
		return a.Err()
	}
	return s
}

func TestRecordsReachThePartFileSortedAndInTaskOrder(t *testing.T) {
	const tasks, keys = 3, 2000
	var want strings.Builder
	for i := range keys * tasks {
		fmt.Fprintf(&want, "%05d %200d\n", i/tasks, i%tasks)
	}
	for _, c := range []struct {
		threads     int
		checkpoints string
	}{{1, ""}, {4, ""}, {4, "/"}} {
		r := memoryRunner(t, run.Options{Threads: c.threads})
		maps := mapStage(tasks, func(_ *Attempt, start int64, to Target) (err error) {
			for key := keys - 1; key >= 0 && err == nil; key-- {
				err = to.Collector.Add(fmt.Appendf(nil, "%05d", key), fmt.Appendf(nil, "%200d", start))
			}
			return err
		})
		maps.Checkpoints = c.checkpoints
		mapped, failure := attemptAll(t, r, maps)
		if failure != nil || mapped.Batch != (Batch{End: tasks}) || mapped.Output.Records != keys*tasks || (mapped.Output.File == "") != (c.checkpoints == "") {
			t.Fatalf("%v: the maps gave %+v, %v", c, mapped.Outcome, failure)
		}
		reduced, failure := attemptAll(t, r, printStage(mapped.Output))
		if failure != nil {
			t.Fatal(failure)
		}
		if got, err := storage.ReadFile(t.Context(), r.Storage, reduced.Folders[0]+"/part-00000"); string(got) != want.String() {
			t.Errorf("%v: the part file's %d bytes differ from the %d expected, %v", c, len(got), want.Len(), err)
		}
	}
}

func TestAFailureNamesItsTaskAndLeavesNoFiles(t *testing.T) {
	for cause, fail := range map[string]func() error{
		"it broke":       func() error { return errors.New("it broke") },
		"panic: oops":    func() error { panic("oops") },
		"runtime.Goexit": func() error { runtime.Goexit(); return nil },
	} {
		r := memoryRunner(t, run.Options{})
		var begun []int64
		_, failure := attemptAll(t, r, mapStage(3, func(a *Attempt, start int64, _ Target) error {
			begun = append(begun, start)
			if _, err := a.Folder(); err != nil || start == 0 {
				return err
			}
			return fail()
		}))
		if failure == nil || failure.Task != 1 || !strings.Contains(failure.Err.Error(), cause) || !slices.Equal(begun, []int64{0, 1}) {
			t.Errorf("%s: tasks %v gave %v", cause, begun, failure)
		}
		if left, err := storage.Names(t.Context(), r.Storage, "/work"); len(left) > 0 || err != nil {
			t.Errorf("%s: %v are left, %v", cause, left, err)
		}
	}
}

func TestASilentAttemptTimesOutAndMayBeRetried(t *testing.T) {
	r := memoryRunner(t, run.Options{Timeout: time.Millisecond})
	s := mapStage(1, func(a *Attempt, _ int64, _ Target) error {
		<-a.Context().Done()
		return nil
	})
	if _, failure := attemptAll(t, r, s); !MapperDied(failure) || !r.MayRetry(s, 0, failure.Err) {
		t.Errorf("it gave %v", failure)
	}
}

func TestWhichErrorsAreRetried(t *testing.T) {
	plain := errors.New("the user's error")
	for _, c := range []struct {
		err                   error
		maxAttempts, attempts int
	}{
		{plain, 0, 1}, {plain, 3, 3}, {Permanent(plain), 3, 1}, {Transient(plain), 0, DefaultAttempts}, {Transient(plain), 1, 1},
		{fromStorage(syscall.EIO), 0, DefaultAttempts}, {fromStorage(syscall.ENOENT), 0, 1}, {fromStorage(syscall.ENOSPC), 0, 1},
		{Transient(shuffle.ErrCorrupt), 3, 1},
	} {
		r, attempts := &Runner{Options: run.Options{Map: run.StageOptions{MaxAttempts: c.maxAttempts}}}, 1
		for r.MayRetry(mapStage(1, nil), attempts-1, c.err) {
			attempts++
		}
		if attempts != c.attempts {
			t.Errorf("%v with MaxAttempts %d is tried %d times, want %d", c.err, c.maxAttempts, attempts, c.attempts)
		}
	}
}

func TestAFaultInASpillIsRetriedOrExplained(t *testing.T) {
	for _, fault := range []faultyfs.Fault{faultyfs.IOError, faultyfs.DiskFull} {
		r := memoryRunner(t, run.Options{Storage: faultyfs.New(storage.NewMemory(), fault, 2)})
		r.Hold(r.TotalMemory()) // so that every run spills
		s := mapStage(1, func(_ *Attempt, _ int64, to Target) error { return to.Collector.Add(nil, nil) })
		_, failure := attemptAll(t, r, s)
		if failure == nil {
			t.Fatalf("%s went unnoticed", fault)
		}
		if full := fault == faultyfs.DiskFull; r.MayRetry(s, 0, failure.Err) == full || strings.HasSuffix(failure.Err.Error(), "or raise --memory") != full {
			t.Errorf("%s gave %v", fault, failure.Err)
		}
	}
}

func TestThreadsTogetherStayWithinTheBudget(t *testing.T) {
	for _, memory := range []int64{64 << 20, 100 << 20, 1 << 30} {
		for _, codec := range []int64{0, 1 << 20, 20 << 20} {
			b, err := newBudget(8, memory, codecNeed{bytes: codec})
			if err != nil || int64(b.threads)*(b.lane+2*codec+int64(b.outputBuffer)) > memory || b.threads > 1 && b.lane < minShare*3/4 {
				t.Errorf("%d bytes with a codec of %d are divided as %+v, %v", memory, codec, b, err)
			}
		}
	}
	if _, err := newBudget(1, 64<<20, codecNeed{32 << 20, "reading a.xz"}); err == nil || !strings.Contains(err.Error(), "reading a.xz") {
		t.Errorf("a codec that does not fit gave %v", err)
	}
}
