package tests

import (
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/tuskless"
	"example.com/tuskless/progress"
	"example.com/tuskless/storage"
)

func TestWhichFailuresAreTriedAgain(t *testing.T) {
	failed := errors.New("failed")
	for _, c := range []struct {
		err                    error
		maxAttempts, wantTries int
	}{
		{failed, 0, 1}, {failed, 3, 3},
		{tuskless.Transient(failed), 0, 4}, {tuskless.Transient(failed), 2, 2},
		{tuskless.Permanent(failed), 4, 1},
	} {
		var tries, shown int
		job := linesJob(func(*textContext, string) error {
			if tries++; shown != tries-1 {
				t.Errorf("%d failures were shown before try %d", shown, tries)
			}
			return c.err
		})
		_, err := run(t, job, tuskless.Options{
			Storage: memoryWith(t, "/in", "a\n"), Map: tuskless.StageOptions{MaxAttempts: c.maxAttempts},
			Watch: func(event progress.Event) {
				if _, ok := event.(*progress.Failure); ok {
					shown++
				}
			},
		})
		if !errors.Is(err, failed) || tries != c.wantTries {
			t.Errorf("%+v: %d tries, and the error %v", c, tries, err)
		}
	}
}

func writeSideFile(c *textContext, name string) error {
	folder, err := c.OutputFolder()
	if err != nil {
		return err
	}
	return storage.WriteFile(c, c.Storage(), folder+"/"+name, nil)
}

func TestOnlyTheWinningAttemptCounts(t *testing.T) {
	job := linesJob(func(c *textContext, _ string) error {
		try := fmt.Sprint("try", c.Attempt().Try)
		c.Emit(try, "")
		c.Count("tries", "all", 1)
		if err := writeSideFile(c, try); err != nil || try == "try2" {
			return err
		}
		return tuskless.Transient(errors.New("not yet"))
	})
	fsys := memoryWith(t, "/in", "a\n")
	result, err := run(t, job, tuskless.Options{Storage: fsys})
	must(t, err)
	wantOutput(t, fsys, "try2\t\n")
	wantEntries(t, fsys, "/out", ".tuskless-manifest _SUCCESS part-00000 try2")
	if result.Counters.Get("tries", "all") != 1 || result.Counters[progress.FailedMaps] != 2 || result.Counters[progress.BytesRead] != 2 {
		t.Errorf("the counters are %v", result.Counters)
	}
}

func TestTwoTasksMayNotWriteOneName(t *testing.T) {
	fsys := memoryWith(t, "/in/a", "a\n", "/in/b", "b\n")
	_, err := run(t, linesJob(func(c *textContext, _ string) error { return writeSideFile(c, "same") }),
		tuskless.Options{Storage: fsys})
	wantError(t, err, "two tasks wrote /out/same")
	wantEntries(t, fsys, "/", "in")
}

func TestTimeoutEndsOnlyASilentAttempt(t *testing.T) {
	const timeout = 300 * time.Millisecond
	job := linesJob(func(c *textContext, line string) error {
		if c.Attempt().Try == 0 {
			<-c.Done()
		}
		for end := time.Now().Add(2 * timeout); c.Err() == nil && time.Now().Before(end); time.Sleep(time.Millisecond) {
			c.Status("busy")
		}
		return emitPair(c, line)
	})
	fsys := memoryWith(t, "/in", "a 1\n")
	result, err := run(t, job, tuskless.Options{Storage: fsys, Timeout: timeout})
	must(t, err)
	wantOutput(t, fsys, "a\t1\n")
	if result.Counters[progress.FailedMaps] == 0 {
		t.Error("no attempt timed out")
	}
}

func TestFailedTasksAreLeftOutOnlyByRequest(t *testing.T) {
	job := linesJob(func(c *textContext, line string) error {
		if must(t, emitPair(c, line)); line == "b 2" {
			return errors.New("failed")
		}
		return nil
	})
	for percent, succeeds := range map[int]bool{0: false, 24: false, 25: true} {
		fsys := memoryWith(t, "/in/a", "a 1\n", "/in/b", "b 2\n", "/in/c", "c 3\n", "/in/d", "d 4\n")
		result, err := run(t, job, tuskless.Options{
			Storage: fsys, Map: tuskless.StageOptions{MaxFailedPercent: percent},
		})
		if !succeeds {
			wantError(t, err, "/in/b")
			continue
		}
		must(t, err)
		wantOutput(t, fsys, "a\t1\nc\t3\nd\t4\n")
		if len(result.Omitted) != 1 || !strings.HasPrefix(result.Omitted[0].Split, "/in/b") {
			t.Errorf("%v are left out", result.Omitted)
		}
	}
}

func TestAFullDiskLeavesNoTaskOut(t *testing.T) {
	job := linesJob(func(*textContext, string) error { return syscall.ENOSPC })
	_, err := run(t, job, tuskless.Options{
		Storage: memoryWith(t, "/in", "a 1\n"), Map: tuskless.StageOptions{MaxFailedPercent: 100},
	})
	wantError(t, err, "free some space")
}
