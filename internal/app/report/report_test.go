package report

import (
	"errors"
	"regexp"
	"strings"
	"testing"
	"time"

	"example.com/tuskless"
	"example.com/tuskless/progress"
)

func TestTenThousandTasksAndHostileText(t *testing.T) {
	const tasks, hostile = 10_000, "</title></pre><script src=//x>\xff"
	r := New("")
	r.Event(started(hostile, 3, tasks, tasks))
	for i := range tasks {
		attempt := progress.Attempt{Task: progress.Task{Stage: progress.Reduce, Number: i}}
		began := time.Unix(int64(i/500), 0)
		r.Event(progress.Finished{
			Attempt: attempt, Tasks: 1, Split: hostile, Began: began, Ended: began.Add(time.Second),
			Counters: progress.Counters{progress.ReduceInputRecords: int64(i)},
			Heaviest: []progress.HeavyKey{{Key: hostile, Records: int64(i)}},
		})
		if i%100 == 0 {
			r.Event(&progress.Failure{Attempt: attempt, Err: errors.New(hostile), Began: began, Ended: began})
		}
	}
	var page strings.Builder
	result := tuskless.Result{Counters: progress.Counters{{Group: hostile, Counter: hostile}: -123456}}
	if err := r.render(&page, result, errors.New(hostile)); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]int{
		"<script": 0, "\xff": 0, "<rect": tasks + 100 + mostColumns, "<pre>": 1 + mostFailures, "<code>": mostKeys,
		"49,995,000 records": 1, "largest 9,999": 1, "after 80 earlier": 1, "-123,456": 1, `<svg height="360"`: 1,
	} {
		if got := strings.Count(page.String(), text); got != want {
			t.Errorf("%q is there %d times, want %d", text, got, want)
		}
	}
}

func TestAFailedJobShowsHowFarItGot(t *testing.T) {
	r := New("")
	r.Event(started("", 1, 4, 1))
	attempt := progress.Attempt{Task: progress.Task{Stage: progress.Map}}
	r.Event(progress.Finished{Attempt: attempt, Tasks: 3})
	fatal := &progress.Failure{Attempt: attempt, Err: errors.New("oops"), Final: true}
	r.Event(fatal)
	var page strings.Builder
	if err := r.render(&page, tuskless.Result{}, fatal); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{">1</b>file<", ">3 of 4</b>maps<", ">0 of 1</b>reducer<", ">0</b>parts<", "oops"} {
		if got := strings.Count(page.String(), text); got != 1 {
			t.Errorf("%q is there %d times, want once", text, got)
		}
	}
}

func started(name string, files, maps, reduces int) progress.Started {
	return progress.Started{Name: name, Stages: []progress.StagePlan{
		{Stage: progress.Map, Tasks: maps, Files: files}, {Stage: progress.Reduce, Tasks: reduces, Inputs: []progress.Stage{progress.Map}},
	}}
}

func TestAPipelineShowsItsStages(t *testing.T) {
	const first, second = "stage 1 (<b>, Keep at main.go:5)", "stage 2 (WriteText at main.go:6)"
	r := New("")
	r.Event(progress.Started{Name: "rank"})
	r.Event(progress.StageStarted{
		StagePlan: progress.StagePlan{Stage: first, Tasks: 3, Files: 2}, ReusedTasks: 2,
		ReusedCounters: progress.Counters{progress.MapInputRecords: 1000, progress.MapOutputRecords: 10},
	})
	r.Event(progress.Finished{
		Attempt: progress.Attempt{Task: progress.Task{Stage: first}}, Tasks: 1,
		Counters: progress.Counters{progress.MapInputRecords: 500, progress.MapOutputRecords: 5, progress.MaterializedBytes: 2000},
	})
	r.Event(progress.Advanced{Stage: first, Share: 1})
	r.Event(progress.StageStarted{StagePlan: progress.StagePlan{Stage: second, Tasks: 2, Inputs: []progress.Stage{first}, WritesParts: true}})
	r.Event(progress.Finished{
		Attempt: progress.Attempt{Task: progress.Task{Stage: second}}, Tasks: 1,
		Counters: progress.Counters{progress.ReduceInputRecords: 15, progress.ReduceOutputRecords: 7},
	})
	var page strings.Builder
	if err := r.render(&page, tuskless.Result{}, errors.New("oops")); err != nil {
		t.Fatal(err)
	}
	shown := strings.Join(strings.Fields(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(page.String(), " ")), " ")
	for _, text := range []string{
		"2 files 1,500 records 0B 2 stages 7 records 0B 0 parts",
		"1 &lt;b&gt;, Keep at main.go:5 2 files 3 (2 reused) 1,500 15 2kB",
		"2 WriteText at main.go:6 stage 1 1 of 2 15 7 0B",
	} {
		if !strings.Contains(shown, text) {
			t.Errorf("%q is not in %s", text, shown)
		}
	}
	for _, class := range []string{"map", "reduce pale", "failed"} {
		if !strings.Contains(page.String(), `<rect class="`+class+`"`) {
			t.Errorf("no bar is %q", class)
		}
	}
}
