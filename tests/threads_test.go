package tests

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"example.com/tuskless"
	"example.com/tuskless/output"
)

func TestHowManyMapTasksRunAtOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for _, c := range []struct {
		tasks   int
		options tuskless.Options
		want    int
	}{
		{tasks: 4, want: 4}, {tasks: 5, want: 5}, {tasks: 6, want: 6}, {tasks: 7, want: 4}, {tasks: 9, want: 5}, {tasks: 13, want: 4},
		{5, tuskless.Options{Threads: 4}, 4},
		{5, tuskless.Options{Memory: 1 << 30}, 4},
		{5, tuskless.Options{Map: tuskless.StageOptions{MaxRunning: 4}}, 4},
	} {
		synctest.Test(t, func(t *testing.T) {
			var mu sync.Mutex
			var running, most int
			add := func(n int) {
				mu.Lock()
				defer mu.Unlock()
				running += n
				most = max(most, running)
			}
			var files []string
			for i := range c.tasks {
				files = append(files, fmt.Sprint("/in/", i), "a\n")
			}
			c.options.Storage = memoryWith(t, files...)
			_, err := run(t, linesJob(func(*textContext, string) error {
				add(1)
				defer add(-1)
				time.Sleep(time.Second) // the test's clock moves only when all else waits
				return nil
			}), c.options)
			if must(t, err); most != c.want {
				t.Errorf("%d of %d tasks ran at once, want %d", most, c.tasks, c.want)
			}
		})
	}
}

func TestAReducerThatDiesInOneRangeEndsTheJob(t *testing.T) {
	var text strings.Builder
	for i := range 50_000 {
		fmt.Fprintf(&text, "%06d %040d\n", i, i)
	}
	for want, die := range map[string]func(){"broken": func() { panic("broken") }, "Goexit": runtime.Goexit} {
		job := linesJob(emitPair)
		job.Stateless = true
		job.Output = tuskless.Reduce(tuskless.EachGroup(func(c *textContext, group *textGroup) error {
			if group.Key() == "020000" {
				die()
			}
			c.Emit(group.Key(), "")
			return nil
		}), output.Text[string, string]{}, "/out")
		fsys := memoryWith(t, "/in", text.String())
		_, err := run(t, job, tuskless.Options{Storage: fsys, Threads: 3})
		wantError(t, err, want)
		wantEntries(t, fsys, "/", "in")
	}
}
