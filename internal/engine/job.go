// Package engine runs a job whose types are hidden: it plans, runs map and
// reduce tasks with their retries, and commits.
//
// [Run] shows the whole course. Its driver hands each stage to an executor:
// goroutines of this process (local.go), or workers that a launcher starts
// (remote.go). Both end in a runner's attempt at the same task code.
package engine

import (
	"context"
	"io"
	"iter"
	"time"

	"example.com/tuskless/cluster"
	"example.com/tuskless/codec"
	"example.com/tuskless/input"
	"example.com/tuskless/internal/shuffle"
	"example.com/tuskless/output"
	"example.com/tuskless/progress"
	"example.com/tuskless/storage"
)

// A Job is what the engine needs of a tuskless.Job, which explains the fields.
type Job struct {
	Code
	Output    string
	Committer output.Committer
	Codecs    codec.Set
	Ship      []string
	// CreateStream is set if the output format is flat.
	CreateStream func(context.Context, output.Part) (io.WriteCloser, error)

	Reducers                                 int
	Folds, TotalOrder, Stateless, KeepSplits bool
	Cleanup                                  func()
}

// Code is the user's code, behind methods that deal in bytes.
type Code interface {
	// Check refuses a job that cannot run with this many reducers.
	Check(reducers int) error
	Splits(context.Context, input.Env) (SplitList, error)
	// TryMapper runs the mapper, and passes its keys to take unless that is nil.
	TryMapper(a *Attempt, split Split, take func(key []byte)) error
	// Spec tells how an attempt partitions and combines.
	Spec(a *Attempt, reducers int, cuts [][]byte) shuffle.Spec
	MapToShuffle(a *Attempt, splits iter.Seq[Split], to *shuffle.Collector) error
	MapToOutput(a *Attempt, split Split, to Target) error
	Reduce(a *Attempt, sorted *shuffle.Stream, to Target) error
}

// A Split also says which of the job's formats cut it.
type Split struct {
	input.Split
	Source int
}

// Config is tuskless.Options, which explains the fields.
type Config struct {
	Settings
	Name              string
	Recipe            Recipe // set with Resume or a Launcher
	Storage           storage.FS
	Launcher          cluster.Launcher
	Watch             func(progress.Event)
	Overwrite, Resume bool
	Depends           []string
	Params            any // as the Recipe has them encoded
	Chain             ChainFolder
}

// Settings are the part of a Config that travels to workers.
type Settings struct {
	Input       input.Settings
	Output      output.Settings
	Named       map[string]string
	Reducers    int
	Threads     int
	Memory      int64
	TempDir     string
	Map, Reduce Policy
	Timeout     time.Duration

	FindBadRecord, SkipBadRecords bool
}

// A Policy is tuskless.StageOptions.
type Policy struct {
	MaxAttempts      int
	MaxFailedPercent int
	MaxRunning       int
	TaskMemory       int64
}

func (s *Settings) policy(stage progress.Stage) Policy {
	if stage == progress.Map {
		return s.Map
	}
	return s.Reduce
}

// A Recipe lets another process build the same job.
type Recipe struct {
	Definition string
	Params     []byte
}

// Result is tuskless.Result.
type Result struct {
	JobID    string
	Output   string
	Counters progress.Counters
	Omitted  []*progress.Failure
}
