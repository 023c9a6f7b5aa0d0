package console

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/tuskless"
	"example.com/tuskless/progress"
)

var attempt = progress.Attempt{Task: progress.Task{Stage: progress.Map, Number: 3}}

func succeed(p Printer) {
	p.Event(progress.Started{Name: "sums", Stages: []progress.StagePlan{{Stage: progress.Map, Tasks: 4}, {Stage: progress.Reduce, Tasks: 1}}})
	p.Event(progress.Message{Attempt: attempt, Text: "100%d"})
	for second := range 12 {
		p.Event(progress.Advanced{Stage: progress.Map, Share: float64(second) / 20})
		time.Sleep(time.Second)
	}
	p.Event(progress.Warning{Text: "careful"})
	p.Event(&progress.Failure{Attempt: attempt, Err: errors.New("killed")})
	p.Finish(tuskless.Result{Output: "/out", Counters: progress.Counters{
		progress.MapInputRecords: 9, progress.MapOutputRecords: 7, progress.ReduceOutputRecords: 2,
		progress.LongLinesDropped: 1, progress.UnreadRecords: 0, {Group: "rows", Counter: "bad"}: 0,
	}}, nil)
}

func TestSuccess(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var plain, quiet strings.Builder
		succeed(Plain(&plain, "job"))
		succeed(Quiet(Plain(&quiet, "job")))
		const warnings = "job: warning: careful\njob: warning: attempt 1 failed: map task 3: killed\n"
		want := "Running sums: 4 map tasks, 1 reduce task\n[map 3] 100%d\nmap 25%, reduce 0%\nmap 50%, reduce 0%\n" +
			warnings + "Done in 12s: 9 records in, 2 out\n  Long lines dropped = 1\n  rows: bad = 0\nOutput: /out\n"
		if plain.String() != want {
			t.Errorf("got\n%swant\n%s", &plain, want)
		}
		if quiet.String() != warnings {
			t.Errorf("quiet: got\n%s", &quiet)
		}
	})
}

func TestFailureIsShownAtOnceAndOnce(t *testing.T) {
	failure := &progress.Failure{Attempt: attempt, Err: errors.New("bad row"), Final: true}
	const shown = "job: map task 3: bad row\n"
	for err, want := range map[error]string{
		failure:                               shown,
		fmt.Errorf("second day: %w", failure): shown + "job: second day: map task 3: bad row\n",
	} {
		var log strings.Builder
		p := Quiet(Plain(&log, "job"))
		if p.Event(failure); log.String() != shown {
			t.Errorf("at once: got %q", &log)
		}
		if p.Finish(tuskless.Result{}, err); log.String() != want {
			t.Errorf("got %q, want %q", &log, want)
		}
	}
}

func TestLastWordsAreRepeatedOnceTheyAreFarUp(t *testing.T) {
	for others, want := range map[int]int{mostRecent - 1: 1, mostRecent: 2} {
		var log strings.Builder
		p := Plain(&log, "job")
		p.Event(progress.Message{Attempt: attempt, Text: "oops"})
		for range others {
			p.Event(progress.Message{Text: "chatter"})
		}
		p.Event(&progress.Failure{Attempt: attempt, Err: errors.New("it ends:\n  oops"), Final: true})
		if got := strings.Count(log.String(), "oops"); got != want {
			t.Errorf("after %d other lines it is shown %d times, want %d", others, got, want)
		}
	}
}
