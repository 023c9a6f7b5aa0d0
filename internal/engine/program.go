// Package engine runs a graph of stages, from the plan to the commit.
//
// A [Program] is the graph, with the user's types hidden. A job (job.go) plans
// each stage (plan.go), takes what earlier runs have done (reuse.go), and hands
// the rest to this process's threads (local.go) or to a cluster. The packages
// below it each do one thing:
//
//	task        one attempt at a stage's tasks
//	monitor     counters and progress
//	checkpoint  the record of finished work
//	remote      workers that a launcher starts
//	badrecord   the search for records that kill a mapper
package engine

import (
	"context"

	"example.com/tuskless/codec"
	"example.com/tuskless/input"
	"example.com/tuskless/internal/engine/task"
	"example.com/tuskless/output"
)

// A Program is all that a job runs. tuskless.Job explains the fields that it shares.
type Program struct {
	// Stages come after those that they read.
	Stages    []*Stage
	Output    string
	Committer output.Committer
	Codecs    codec.Set
	Ship      []string
	Cleanup   func()
}

// A Stage is a node of the graph. It has a task for each split of its Sources, or
// else for each partition of its Inputs.
type Stage struct {
	task.Code
	Sources []Source
	Inputs  []*Stage

	// Partitions divide the output, if that goes to a later stage.
	Partitions int
	// TotalOrder cuts the partitions at sampled keys.
	TotalOrder bool
	// Folds tells that tasks gain by sharing their buffers.
	Folds bool
	// KeepSplits cuts files only as the options say.
	KeepSplits bool

	plan     task.Stage
	outcomes []task.Outcome // in the order of their tasks
}

// A Source is one format's files.
type Source struct {
	Splits func(context.Context, input.Env) ([]input.Split, error)
}

// cleanUp runs the program's Cleanup, once.
func (p *Program) cleanUp() {
	if cleanup := p.Cleanup; cleanup != nil {
		p.Cleanup = nil
		cleanup()
	}
}
