package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"example.com/tuskless/internal/app/timeline"
	"example.com/tuskless/progress"
)

// The most that a page draws or lists.
const (
	mostLanes, mostColumns = 60, 250
	mostKeys, mostFailures = 10, 20
)

// A step is one box of the data flow, and what leaves it.
type step struct {
	Count, Name string
	Out         []string
}

func counted(n int, noun string, out ...string) step {
	if n != 1 {
		noun += "s"
	}
	return step{number(int64(n)), noun, out}
}

func arrow(records, bytes int64) []string {
	s := counted(int(records), "record")
	return []string{s.Count + " " + s.Name, size(bytes)}
}

// Flow returns the job's steps, with the records and bytes of the tasks that succeeded.
func (j *job) Flow() []step {
	if !j.IsMapReduce() {
		return j.pipelineFlow()
	}
	c, maps, reduces := progress.Counters{}, j.Stage(progress.Map), j.Stage(progress.Reduce)
	c.Add(maps.Counters)
	c.Add(reduces.Counters)
	flow := func(records, bytes progress.Name) []string { return arrow(c[records], c[bytes]) }
	parts := cmp.Or(reduces.Tasks, maps.Tasks)
	tasks := func(stage *timeline.Stage, noun string, out []string) step {
		s := counted(stage.Tasks, noun, out...)
		if j.runError != nil && stage.Done < stage.Tasks {
			s.Count, parts = number(int64(stage.Done))+" of "+s.Count, 0
		}
		return s
	}
	steps := []step{counted(maps.Files, "file", size(maps.Bytes)), counted(maps.Tasks, "split", flow(progress.MapInputRecords, progress.BytesRead)...)}
	if reduces.Tasks == 0 {
		steps = append(steps, tasks(maps, "map", flow(progress.MapOutputRecords, progress.BytesWritten)))
	} else {
		steps = append(steps,
			tasks(maps, "map", flow(progress.MapOutputRecords, progress.MapOutputBytes)),
			step{"⇄", "shuffle", flow(progress.ReduceInputRecords, progress.MaterializedBytes)},
			tasks(reduces, "reducer", flow(progress.ReduceOutputRecords, progress.BytesWritten)))
	}
	return append(steps, counted(parts, "part"))
}

// A bar is a rectangle of a chart, in percent of its width and height.
type bar struct {
	X, Y, Width, Height float64
	Class, Title        string
}

type attemptChart struct {
	Bars   []bar
	Height int // in pixels
	Length time.Duration
}

// Timeline puts each attempt in the first lane that is free.
func (j *job) Timeline() *attemptChart {
	type span struct {
		began, ended time.Time
		class, title string
	}
	var spans []span
	classes := j.classes()
	for _, e := range j.finished {
		title := e.Attempt.Task.String()
		if e.Tasks > 1 {
			title += fmt.Sprintf(" and %d more", e.Tasks-1)
		}
		spans = append(spans, span{e.Began, e.Ended, classes[e.Attempt.Task.Stage], title + " " + e.Split})
	}
	for _, e := range j.failures {
		spans = append(spans, span{e.Began, e.Ended, "failed", fmt.Sprintf("%s, attempt %d %s", e.Attempt.Task, e.Attempt.Try+1, e.Split)})
	}
	if len(spans) == 0 {
		return nil
	}
	slices.SortFunc(spans, func(a, b span) int { return a.began.Compare(b.began) })
	start := spans[0].began
	length := max(slices.MaxFunc(spans, func(a, b span) int { return a.ended.Compare(b.ended) }).ended.Sub(start), 1)
	percent := func(d time.Duration) float64 { return 100 * float64(d) / float64(length) }

	var busyUntil []time.Time
	bars := make([]bar, len(spans))
	for i, s := range spans {
		lane := slices.IndexFunc(busyUntil, func(t time.Time) bool { return !t.After(s.began) })
		if lane < 0 {
			lane, busyUntil = len(busyUntil), append(busyUntil, s.ended)
		}
		busyUntil[lane] = s.ended
		took := s.ended.Sub(s.began)
		bars[i] = bar{percent(s.began.Sub(start)), float64(lane), max(percent(took), 0.15), 0, s.class, fmt.Sprint(s.title, " ", rounded(took))}
	}
	lanes := float64(len(busyUntil))
	for i := range bars {
		bars[i].Y, bars[i].Height = 100*bars[i].Y/lanes, 85/lanes
	}
	// Failures are drawn last, so that nothing covers them.
	slices.SortStableFunc(bars, func(a, b bar) int { return cmp.Compare(b.Class, a.Class) })
	return &attemptChart{bars, min(24*len(busyUntil), 6*mostLanes), rounded(length)}
}

type partitions struct {
	Bars            []bar
	Median, Largest int64
	PerBar          int
}

// Partitions charts the reducers' records. Where a bar stands for several, it is as high as the largest.
func (j *job) Partitions() *partitions {
	records := make([]int64, j.Stage(progress.Reduce).Tasks)
	for _, e := range j.finished {
		if task := e.Attempt.Task; task.Stage == progress.Reduce && task.Number < len(records) {
			records[task.Number] = e.Counters[progress.ReduceInputRecords]
		}
	}
	if len(records) == 0 || slices.Max(records) == 0 {
		return nil
	}
	p := &partitions{
		Median: slices.Sorted(slices.Values(records))[len(records)/2], Largest: slices.Max(records),
		PerBar: (len(records) + mostColumns - 1) / mostColumns,
	}
	width := min(100*float64(p.PerBar)/float64(len(records)+p.PerBar-1), 12.5)
	for group := range slices.Chunk(records, p.PerBar) {
		largest := slices.Max(group)
		height, partition := 100*float64(largest)/float64(p.Largest), len(p.Bars)*p.PerBar+slices.Index(group, largest)
		p.Bars = append(p.Bars, bar{
			float64(len(p.Bars)) * width, 100 - height, 0.85 * width, height,
			"reduce", fmt.Sprintf("partition %d: %s records", partition, number(largest)),
		})
	}
	return p
}

type heavyKey struct {
	progress.HeavyKey
	Partition int
}

// Heaviest returns the keys with the most records.
func (j *job) Heaviest() (keys []heavyKey) {
	for _, e := range j.finished {
		for _, key := range e.Heaviest {
			keys = append(keys, heavyKey{key, e.Attempt.Task.Number})
		}
	}
	slices.SortFunc(keys, func(a, b heavyKey) int { return cmp.Or(cmp.Compare(b.Records, a.Records), cmp.Compare(a.Key, b.Key)) })
	return keys[:min(len(keys), mostKeys)]
}

// Failures returns the last failures, but for the one that heads the page.
func (j *job) Failures() []*progress.Failure {
	return slices.DeleteFunc(slices.Clone(j.failures[j.EarlierFailures():]), func(f *progress.Failure) bool {
		return j.runError != nil && f.Final && f.Error() == j.runError.Error()
	})
}

// EarlierFailures returns how many came before those of Failures.
func (j *job) EarlierFailures() int { return max(len(j.failures)-mostFailures, 0) }
