package progress

import (
	"fmt"
	"strings"
)

// A Stage names a set of tasks that run the same code. A pipeline's are named as in
// "stage 3 (Join at main.go:31)".
type Stage string

// The stages of a MapReduce job.
const (
	Map    Stage = "map"
	Reduce Stage = "reduce"
)

// ID returns the stage's part of an attempt's ID. For map and reduce it is Hadoop's.
func (s Stage) ID() string {
	if s == Map || s == Reduce {
		return string(s[:1])
	}
	number, _, _ := strings.Cut(strings.TrimPrefix(string(s), "stage "), " ")
	return "s" + number
}

// A Task is one piece of a stage, numbered from 0.
type Task struct {
	Stage  Stage
	Number int
}

// String returns, for example, "map task 3".
func (t Task) String() string {
	if t.Stage == Map || t.Stage == Reduce {
		return fmt.Sprintf("%s task %d", t.Stage, t.Number)
	}
	return fmt.Sprintf("task %d of %s", t.Number, t.Stage)
}

// An Attempt is one try at a task, counted from 0.
type Attempt struct {
	JobID string
	Task  Task
	Try   int
}

// TaskID returns Hadoop's name for the task: "task_…_0001_m_000003".
func (a Attempt) TaskID() string { return "task_" + a.taskSuffix() }

// ID returns Hadoop's name for the attempt: "attempt_…_0001_m_000003_0".
func (a Attempt) ID() string { return fmt.Sprintf("attempt_%s_%d", a.taskSuffix(), a.Try) }

func (a Attempt) taskSuffix() string {
	return fmt.Sprintf("%s_%s_%06d", strings.TrimPrefix(a.JobID, "job_"), a.Task.Stage.ID(), a.Task.Number)
}
