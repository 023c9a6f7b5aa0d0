package engine

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"time"

	"example.com/tuskless/cluster"
	"example.com/tuskless/progress"
)

const (
	// lingering is how long an engine may take to wind up once all results are in.
	lingering            = time.Minute
	defaultWorkerTimeout = 10 * time.Minute
)

// launch starts some of a stage's batches. The channel gets the launcher's error.
func (r *remote) launch(ctx context.Context, name progress.Stage, batches []int) (<-chan error, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	ticket, err := r.newTicket(r.ledger(name).orderPath())
	if err != nil {
		return nil, err
	}
	const usualChildren = 384 << 20
	settings, policy := r.workerSettings(), r.policy(name)
	stage := cluster.Stage{
		Name: fmt.Sprintf("%s %s", r.Name, name), Program: program, Args: []string{WorkerFlag, ticket}, Tasks: batches,
		Folder: r.plan.WorkFolder + "/launcher", Storage: r.Storage, Settings: settings.Named,
		Memory:     settings.Memory*5/4 + cmp.Or(policy.TaskMemory, usualChildren),
		MaxRunning: min(cmp.Or(policy.MaxRunning, r.Threads), cmp.Or(r.Threads, policy.MaxRunning)),
		Submitted:  func(id string) { r.monitor.tell(progress.Submitted{Stage: name, ID: id}) },
	}
	if err := r.Storage.Mkdir(ctx, stage.Folder, 0o777); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	r.cancels = append(r.cancels, cancel)
	ended := make(chan error, 1)
	r.launches.Go(func() { ended <- r.Launcher.Launch(ctx, stage) })
	return ended, nil
}

// workerSettings are the job's, with a cluster's defaults.
func (r *remote) workerSettings() Settings {
	const usualMemory = 512 << 20
	s := r.Settings
	s.Named, s.Threads = withoutSecrets(s.Named), 1
	s.Memory = cmp.Or(s.Memory, max(usualMemory, 2*r.budget.codecs))
	s.Timeout = cmp.Or(s.Timeout, defaultWorkerTimeout)
	s.Map.MaxAttempts = cmp.Or(s.Map.MaxAttempts, defaultAttempts)
	s.Reduce.MaxAttempts = cmp.Or(s.Reduce.MaxAttempts, defaultAttempts)
	return s
}

// end leaves an engine whose job has succeeded to say so, lest its records show it as killed.
func (r *remote) end(succeeded bool) {
	stop := func() {
		for _, cancel := range r.cancels {
			cancel()
		}
	}
	defer stop()
	if !succeeded {
		stop()
	}
	defer time.AfterFunc(lingering, stop).Stop()
	r.launches.Wait()
}

// noneStarted explains a launch of which nothing was heard.
func (r *remote) noneStarted(stage progress.Stage, lost error) error {
	return fmt.Errorf("no %s task started on the cluster: %w\n"+
		"if the engine took the job, its workers must be able to run this program, which is built for %s/%s "+
		"(with CGO_ENABLED=0 it needs no libraries; see --worker-program), and to reach %s",
		stage, cmp.Or(lost, errNoWord), runtime.GOOS, runtime.GOARCH, r.plan.WorkFolder)
}
