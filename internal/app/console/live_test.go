package console

import (
	"strings"
	"testing"
	"time"

	"example.com/tuskless"
	"example.com/tuskless/progress"
)

// screen returns what a terminal shows after this output.
func screen(output string) string {
	var lines []string
	for line := range strings.Lines(output) {
		for strings.HasPrefix(line, "\x1b[A\r\x1b[J") {
			line, lines = line[len("\x1b[A\r\x1b[J"):], lines[:len(lines)-1]
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "")
}

type plan = progress.StagePlan

func started(name string, threads int, maps, reduces plan) progress.Started {
	maps.Stage, reduces.Stage, reduces.Inputs = progress.Map, progress.Reduce, []progress.Stage{progress.Map}
	return progress.Started{Name: name, Threads: threads, Stages: []plan{maps, reduces}}
}

func TestLiveViewStaysBelowTheLog(t *testing.T) {
	var output strings.Builder
	now, width := time.Now(), 80
	view := Live(Terminal{Writer: &output, Width: func() int { return width }}, "job")
	view.(*live).now = func() time.Time { return now }
	want := func(text string) {
		t.Helper()
		if got := screen(output.String()); got != text {
			t.Fatalf("the screen shows\n%swant\n%s", got, text)
		}
	}
	const start = "Running job: 4 map tasks, 1 reduce task\n"
	view.Event(started("job", 0, progress.StagePlan{Tasks: 4, Bytes: 400e6}, progress.StagePlan{Tasks: 1}))
	view.Event(progress.StageStarted{StagePlan: progress.StagePlan{Stage: progress.Map, Tasks: 4, Bytes: 400e6}})
	view.Event(progress.Advanced{Stage: progress.Map, Share: 0.01})
	want(start)

	now = now.Add(2 * time.Second)
	view.Event(progress.Advanced{Stage: progress.Map, Share: 0.25})
	view.Event(progress.Message{Attempt: progress.Attempt{Task: progress.Task{Stage: progress.Map}}, Text: "hello"})
	want(start + "[map 0] hello\nmap    ━━━━━···············  25%  100MB  50MB/s  6s left\nreduce ····················   0%\n")

	now = now.Add(time.Second)
	view.Event(progress.Advanced{Stage: progress.Map, Share: 0.99})
	want(start + "[map 0] hello\nmap    ━━━━━━━━━━━━━━━━━━━·  99%  396MB  132MB/s\nreduce ····················   0%\n")

	now, width = now.Add(time.Second), 13
	view.Event(progress.Advanced{Stage: progress.Map, Share: 0.5})
	want(start + "[map 0] hello\nmap      50%\nreduce    0%\n")

	view.Finish(tuskless.Result{}, nil)
	if got := screen(output.String()); strings.Contains(got, "%") || strings.Contains(output.String(), "\x1b[3") {
		t.Errorf("the view stays, or has colour: %q", got)
	}
}

func TestHintsComeOnlyWhereTheyHelp(t *testing.T) {
	task := func(stage progress.Stage, seconds, records int64) progress.Finished {
		return progress.Finished{
			Attempt: progress.Attempt{Task: progress.Task{Stage: stage}}, Began: time.Unix(0, 0), Ended: time.Unix(seconds, 0),
			Counters: progress.Counters{progress.ReduceInputRecords: records}, Heaviest: []progress.HeavyKey{{Key: "the", Records: 60}},
		}
	}
	slowMap, slowReduce := task(progress.Map, 5, 0), task(progress.Reduce, 9, 90)
	for _, c := range []struct {
		job   progress.Started
		tasks []progress.Finished
		want  string
	}{
		{started("", 8, plan{Tasks: 1}, plan{}), []progress.Finished{slowMap}, "8 threads had only 1 map task"},
		{started("", 8, plan{Tasks: 1}, plan{}), []progress.Finished{task(progress.Map, 1, 0)}, ""},
		{started("", 0, plan{Tasks: 1}, plan{}), []progress.Finished{slowMap}, ""},
		{started("", 0, plan{Tasks: 5000, Files: 5000, KeepsSplits: true}, plan{}), []progress.Finished{slowMap}, "5000 small files"},
		{started("", 8, plan{Tasks: 9}, plan{Tasks: 1}), []progress.Finished{slowMap, slowReduce}, "reduces=8"},
		{started("", 8, plan{Tasks: 9}, plan{Tasks: 1, SharesPartitions: true}), []progress.Finished{slowReduce}, ""},
		{started("", 0, plan{Tasks: 9}, plan{Tasks: 2}), []progress.Finished{slowReduce, task(progress.Reduce, 1, 10)}, `90% of the records, 60 of them for the key "the"`},
		{started("", 0, plan{Tasks: 9}, plan{Tasks: 2}), []progress.Finished{slowReduce, task(progress.Reduce, 1, 70)}, ""},
	} {
		var output strings.Builder
		printer := Plain(&output, "job")
		printer.Event(c.job)
		for _, task := range c.tasks {
			printer.Event(task)
		}
		printer.Finish(tuskless.Result{}, nil)
		if _, hint, _ := strings.Cut(output.String(), "Hint: "); !strings.Contains(hint, c.want) || (hint == "") != (c.want == "") {
			t.Errorf("%+v gave the hint %q, want %q", c.job, hint, c.want)
		}
	}
}
