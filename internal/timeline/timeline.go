// Package timeline follows a job's events, and knows where each of its stages stands.
package timeline

import (
	"slices"
	"time"

	"example.com/tuskless/progress"
)

// A Job is what has been told of one job.
type Job struct {
	ID, Name string
	Threads  int
	Stages   []*Stage // in the order in which they run
}

// A Stage is what has been told of one stage.
type Stage struct {
	progress.StagePlan
	Share float64
	// Began and Ended are zero until that has happened.
	Began, Ended time.Time
	// Done and Counters are of the tasks that have succeeded in this run.
	Done     int
	Counters progress.Counters
	Retries  int
	// Worked is from the start of the first of those tasks to the end of the last.
	Worked       time.Duration
	firstAttempt time.Time
	// Busiest is the attempt that merged the most records.
	Busiest progress.Finished
}

// Jobs are those of one run. A driver may run several, also side by side.
type Jobs []*Job

// Note takes in an event that came at the time given.
func (all *Jobs) Note(event progress.Event, now time.Time) {
	switch e := event.(type) {
	case progress.Started:
		j := &Job{ID: e.JobID, Name: e.Name, Threads: e.Threads}
		for _, plan := range e.Stages {
			j.add(plan.Stage).StagePlan = plan
		}
		*all = append(*all, j)
	case progress.StageStarted:
		s := all.Find(e.JobID).add(e.Stage)
		*s = Stage{StagePlan: e.StagePlan, Began: now, Counters: progress.Counters{}}
	case progress.Advanced:
		if s := all.Find(e.JobID).add(e.Stage); e.Share == 1 {
			s.Share, s.Ended = 1, now
		} else {
			s.Share = e.Share
		}
	case progress.Finished:
		s := all.Find(e.Attempt.JobID).add(e.Attempt.Task.Stage)
		if s.firstAttempt.IsZero() {
			s.firstAttempt = e.Began
		}
		s.Done, s.Worked = s.Done+e.Tasks, max(s.Worked, e.Ended.Sub(s.firstAttempt))
		s.Counters.Add(e.Counters)
		if e.Counters[progress.ReduceInputRecords] > s.Busiest.Counters[progress.ReduceInputRecords] {
			s.Busiest = e
		}
	case *progress.Failure:
		if !e.Final {
			all.Find(e.Attempt.JobID).add(e.Attempt.Task.Stage).Retries++
		}
	}
}

// Find returns the job with an ID, or an empty one.
func (all Jobs) Find(id string) *Job {
	if at := slices.IndexFunc(all, func(j *Job) bool { return j.ID == id }); at >= 0 {
		return all[at]
	}
	return new(Job)
}

// Stage returns the stage of that name, or an empty one.
func (j *Job) Stage(name progress.Stage) *Stage {
	for _, s := range slices.Backward(j.Stages) {
		if s.Stage == name {
			return s
		}
	}
	return new(Stage)
}

func (j *Job) add(name progress.Stage) *Stage {
	s := j.Stage(name)
	if s.Stage != name {
		s.Stage, s.Counters = name, progress.Counters{}
		j.Stages = append(j.Stages, s)
	}
	return s
}

// IsMapReduce reports whether the job has Hadoop's stages, and is no pipeline.
func (j *Job) IsMapReduce() bool { return len(j.Stages) > 0 && j.Stages[0].Stage == progress.Map }

// Took returns how long the stage has run by now.
func (s *Stage) Took(now time.Time) time.Duration {
	if s.Began.IsZero() {
		return 0
	} else if !s.Ended.IsZero() {
		now = s.Ended
	}
	return now.Sub(s.Began)
}

// Records returns how many records the stage has read and has given.
func (s *Stage) Records() (in, out int64) {
	if len(s.Inputs) == 0 {
		return s.Counters[progress.MapInputRecords], s.Counters[progress.MapOutputRecords]
	}
	return s.Counters[progress.ReduceInputRecords], s.Counters[progress.ReduceOutputRecords]
}
