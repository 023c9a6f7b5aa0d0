package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"example.com/tuskless/input"
	"example.com/tuskless/progress"
)

// maxReducers is the most reduce tasks that a job may have.
const maxReducers = 100_000

// manySplits is where the garbage of planning becomes a large part of a small budget.
const manySplits = 20_000

// A plan is all that is decided before the first task runs.
type plan struct {
	JobID         string
	WorkFolder    string
	Maps, Reduces int
	WriterMemory  int64 // what the output's codec takes
	// Cuts are the keys that begin each partition of a total order but the first.
	Cuts [][]byte
	// Shipped has the copies of the job's local files, if it runs on a cluster.
	Shipped map[string]string

	// splits are those of map tasks firstSplit and up. A worker has only its own.
	splits     SplitList
	firstSplit int
}

func (p *plan) split(task int) Split { return p.splits.at(task - p.firstSplit) }

func (p *plan) inputFiles() []string {
	var paths []string
	add := func(split input.Split) {
		if path := split.File.Path; path != "" && (len(paths) == 0 || paths[len(paths)-1] != path) {
			paths = append(paths, path)
		}
	}
	for _, split := range p.splits.all() {
		add(split.Split)
		for _, rest := range split.Rest {
			add(rest)
		}
	}
	return paths
}

var jobsStarted atomic.Int64

// newJobID has the shape that programs which read Hadoop's log look for.
func newJobID() string {
	return fmt.Sprintf("job_%d_%04d", time.Now().UnixMicro(), jobsStarted.Add(1)%10_000)
}

func (d *driver) makePlan(ctx context.Context, jobID string) error {
	reducers := max(0, cmp.Or(d.job.Reducers, d.Reducers, 1))
	if reducers > maxReducers {
		return fmt.Errorf("%d reducers are more than the limit of %d", reducers, maxReducers)
	}
	if err := d.job.Check(reducers); err != nil {
		return err
	}
	for _, name := range d.job.Ship {
		if _, err := os.Stat(name); err != nil {
			return fmt.Errorf("cannot ship %s: %w", name, errors.Unwrap(err))
		}
	}
	writer, err := d.writerMemory()
	if err != nil {
		return err
	}
	env := d.planningEnv(d.splitSettings(reducers))
	var warned sync.Map // several of the job's inputs may name one folder
	env.Warn = func(text string) {
		if _, repeated := warned.LoadOrStore(text, true); !repeated {
			d.monitor.tell(progress.Warning{Text: text})
		}
	}
	splits, err := d.job.Splits(ctx, env)
	if err != nil {
		return err
	}
	d.plan = &plan{JobID: jobID, Maps: len(splits), Reduces: reducers, WriterMemory: writer, splits: splits}
	if len(splits) >= manySplits {
		debug.FreeOSMemory() // the lanes, which are outside Go's heap, need what the unpacked splits took
	}
	return d.divideMemory()
}

func (d *driver) planningEnv(settings input.Settings) input.Env {
	return input.Env{Storage: d.inputs, Settings: settings, Named: d.Named, Codecs: d.job.Codecs}
}

// splitSettings asks for enough splits to keep all threads busy to the end,
// where the user has not chosen and the output cannot show the difference.
func (d *driver) splitSettings(reducers int) input.Settings {
	settings := d.Input
	chosen := settings.MinSplit != 0 || settings.MaxSplit != 0 || settings.BlockSize != 0 || settings.Maps != 0
	if chosen || d.job.KeepSplits || reducers == 0 || d.durable || d.failsBySplit() {
		return settings
	}
	threads := threadsOrCPUs(d.Threads)
	settings.Maps, settings.MinSplit = max(4*threads, 32), 1<<20 // each split leaves a run to merge
	if d.job.Folds {
		settings.Maps = 32 * threads // neighbours share one table, so more cost nothing
	}
	return settings
}

func (d *driver) started() progress.Started {
	started := progress.Started{
		JobID: d.plan.JobID, Name: d.Name, Maps: d.plan.Maps, Reduces: d.plan.Reduces,
		Files: len(d.plan.inputFiles()), Bytes: totalWeight(d.plan.splits, func(split Split) int64 { return split.Size() }),
		KeepsSplits: d.job.KeepSplits, SharesPartitions: d.job.Stateless && d.job.CreateStream != nil && d.Launcher == nil,
	}
	if d.Launcher == nil {
		started.Threads = d.budget.threads
	}
	return started
}
