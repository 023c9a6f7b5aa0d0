package report

import (
	"fmt"
	"strings"
	"time"

	"example.com/tuskless/internal/app/timeline"
	"example.com/tuskless/progress"
)

// pipelineFlow has one box for all stages, which [job.Rows] lists.
func (j *job) pipelineFlow() []step {
	var files, parts int
	var read, written int64
	for _, s := range j.Stages {
		files, read, written = files+s.Files, read+s.Total(progress.BytesRead), written+s.Total(progress.BytesWritten)
		if s.WritesParts && j.runError == nil {
			parts += s.Tasks
		}
	}
	in, out := j.Records()
	return []step{counted(files, "file", arrow(in, read)...), counted(len(j.Stages), "stage", arrow(out, written)...), counted(parts, "part")}
}

// classes returns the style of each stage's bars. Every other stage of a pipeline is pale, so that neighbours differ.
func (j *job) classes() map[progress.Stage]string {
	classes := map[progress.Stage]string{}
	for i, s := range j.Stages {
		if classes[s.Stage] = "reduce"; s.ReadsFiles() {
			classes[s.Stage] = "map"
		}
		if i%2 == 1 && !j.IsMapReduce() {
			classes[s.Stage] += " pale"
		}
	}
	return classes
}

// A row is one stage of a pipeline.
type row struct {
	Number, Step, Reads, Tasks string
	In, Out, Bytes             int64
	Took                       time.Duration
	Bars                       []bar // when it ran
}

// Rows returns a pipeline's stages, in the order in which they ran.
func (j *job) Rows() (rows []row) {
	if len(j.Stages) == 0 {
		return nil
	}
	now, start, last, classes := time.Now(), j.Stages[0].Began, j.Stages[len(j.Stages)-1], j.classes()
	length := max(last.Began.Sub(start)+last.Took(now), 1)
	percent := func(d time.Duration) float64 { return 100 * float64(d) / float64(length) }
	for _, s := range j.Stages {
		r := row{
			Reads: sourcesOf(s), Tasks: number(int64(s.Tasks)), In: s.RecordsIn(), Out: s.RecordsOut(),
			Bytes: s.Total(progress.MaterializedBytes) + s.Total(progress.BytesWritten), Took: rounded(s.Took(now)),
		}
		r.Number, r.Step = timeline.SplitName(s.Stage)
		class := classes[s.Stage]
		if s.Ended.IsZero() {
			r.Tasks, class = number(int64(s.Done+s.Reused))+" of "+r.Tasks, "failed"
		}
		if s.Reused > 0 {
			r.Tasks += fmt.Sprintf(" (%s reused)", number(int64(s.Reused)))
		}
		r.Bars = []bar{{percent(s.Began.Sub(start)), 0, max(percent(s.Took(now)), 0.5), 100, class, string(s.Stage)}}
		rows = append(rows, r)
	}
	return rows
}

// sourcesOf returns "2 files" or "stages 1, 4".
func sourcesOf(s *timeline.Stage) string {
	if s.ReadsFiles() {
		files := counted(s.Files, "file")
		return files.Count + " " + files.Name
	}
	numbers := make([]string, len(s.Inputs))
	for i, in := range s.Inputs {
		numbers[i], _ = timeline.SplitName(in)
	}
	return counted(len(numbers), "stage").Name + " " + strings.Join(numbers, ", ")
}
