package engine

import (
	"sync/atomic"

	"example.com/tuskless/internal/spool"
	"example.com/tuskless/progress"
)

// A runner is what attempts need of their process, be that the driver or a worker.
type runner struct {
	job *Job
	Config
	// durable is set if tasks' results must outlive the process that made them.
	durable bool
	inputs  *spool.FS // the storage, with copies of pipes
	plan    *plan
	budget  budget
	lanes   *lanePool
	monitor *monitor
	reruns  atomic.Int64
}

func newRunner(job *Job, config Config, durable bool) *runner {
	return &runner{
		job: job, Config: config, durable: durable,
		inputs: spool.New(config.Storage, config.TempDir), monitor: newMonitor(config.Watch),
	}
}

// close ends what the runner started, and the job's own resources.
func (r *runner) close() {
	r.monitor.stop()
	_ = r.inputs.Close() // nothing in a scratch file matters any more
	if r.lanes != nil {
		r.lanes.close()
	}
	r.cleanUp()
}

// cleanUp runs the job's Cleanup, once.
func (r *runner) cleanUp() {
	if cleanup := r.job.Cleanup; cleanup != nil {
		r.job.Cleanup = nil
		cleanup()
	}
}

func (r *runner) attemptID(stage progress.Stage, task, try int) progress.Attempt {
	return progress.Attempt{JobID: r.plan.JobID, Task: progress.Task{Stage: stage, Number: task}, Try: try}
}
