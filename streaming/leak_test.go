package streaming_test

import (
	"context"
	"os"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func openDescriptors(t *testing.T) int {
	folder, err := os.Open("/dev/fd")
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close()
	names, err := folder.Readdirnames(0)
	if err != nil {
		t.Fatal(err)
	}
	return len(names)
}

func TestNoEndingLeaks(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // finalizers would close what we forgot
	input := strings.Repeat("a line that is long enough to fill pipes\n", 40_000)
	const once = "-Dmapreduce.map.maxattempts=1"
	run(t, "a\n", "-mapper", "cat").want(t, "a\t\n") // the runtime opens its own on first use
	for name, c := range map[string]struct {
		args    []string
		cancel  time.Duration
		failure string
	}{
		"success":        {args: []string{"-mapper", "cat", "-combiner", "uniq", "-reducer", "cat"}},
		"unread input":   {args: []string{"-mapper", "true"}},
		"retry":          {args: []string{"-mapper", sh("case $mapred_task_id in *_0) kill -9 $$; esac")}},
		"no start":       {args: []string{"-mapper", "/"}, failure: "cannot start"},
		"mapper fails":   {args: []string{"-mapper", sh("sleep 60 & exit 3")}, failure: "code 3"},
		"combiner fails": {args: []string{"-mapper", "cat", "-combiner", "false", "-reducer", "cat"}, failure: "code 1"},
		"reducer fails":  {args: []string{"-mapper", "cat", "-reducer", "false"}, failure: "code 1"},
		"endless line":   {args: []string{"-mapper", "cat /dev/zero"}, failure: "--memory"},
		"time-out":       {args: []string{"-mapper", "sleep 60", "-Dmapreduce.task.timeout=50", once}, failure: "progress"},
		"map cancelled":  {args: []string{"-mapper", "sleep 60"}, cancel: 50 * time.Millisecond, failure: "deadline"},
		"late cancelled": {args: []string{"-mapper", "cat", "-reducer", "sleep 60"}, cancel: 200 * time.Millisecond, failure: "deadline"},
	} {
		t.Run(name, func(t *testing.T) {
			goroutines, descriptors := goleak.IgnoreCurrent(), openDescriptors(t)
			ctx := t.Context()
			if c.cancel > 0 {
				var stop func()
				ctx, stop = context.WithTimeout(ctx, c.cancel)
				defer stop()
			}
			j := trial{input: input}
			j.options.Memory = 2 << 20
			if j.run(ctx, t, c.args...); c.failure != "" {
				j.wantError(t, c.failure)
			} else if j.err != nil {
				t.Error(j.err)
			}
			if name == "retry" && j.failures == 0 {
				t.Error("no attempt was killed")
			}
			goleak.VerifyNone(t, goroutines)
			if now := openDescriptors(t); now > descriptors {
				t.Errorf("%d descriptors leaked", now-descriptors)
			}
			if id, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); err == nil {
				t.Errorf("a child is left (%d if it is dead)", id)
			}
		})
	}
}
