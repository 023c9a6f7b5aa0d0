package engine

import (
	"context"
	"slices"

	"example.com/tuskless/internal/depends"
	"example.com/tuskless/progress"
)

// A fingerprint is all that the output of a run with Resume depends on.
type fingerprint = depends.Snapshot

// Threads and memory cannot change the output, so they are not in the fingerprint.
func (d *driver) fingerprint(ctx context.Context, folder string) (fingerprint, error) {
	return depends.Take(ctx, depends.Job{
		Values: map[string]any{
			"the job":                     d.Recipe.Definition,
			"the input":                   []any{d.plan.splits, d.Input},
			"the output's format":         d.Output,
			"the number of reducers":      d.plan.Reduces,
			"the skipping of bad records": d.SkipBadRecords,
		},
		Params: d.Params, Settings: d.Named,
		Paths: slices.Concat(d.job.Ship, d.Depends), Storage: d.Storage,
		Inputs: d.plan.inputFiles(), Own: []string{folder},
		Warn: func(text string) { d.monitor.tell(progress.Warning{Text: text}) },
	})
}

// isUnchanged says why not, if it is not, and returns the fingerprint to store.
func (d *driver) isUnchanged(now, earlier fingerprint) (next fingerprint, ok bool) {
	next, change := now.Since(earlier)
	if change != "" {
		d.monitor.tell(progress.Warning{Text: "nothing of the earlier run is reused: " + change})
	}
	return next, change == ""
}
