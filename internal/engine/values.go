package engine

import (
	"context"
	"crypto/sha256"
	"fmt"

	"example.com/tuskless/internal/engine/checkpoint"
	"example.com/tuskless/internal/shuffle"
)

// A loop may fetch a table in each round. Once the program has let go of one that only
// tasks used, a summary takes its place among the checkpoints, so that those do not grow.

// A valueSummary is all that the keys of later stages need of a value.
type valueSummary struct {
	Records int64
	Sum     [sha256.Size]byte
}

// errValueDropped makes the job start again, and then it fetches such values anew.
var errValueDropped = fmt.Errorf("a task that is redone needs a table that has been freed: %w", shuffle.ErrCorrupt)

func summaryName(key checkpoint.Key) string { return (key + "-summary").PlanName() }

func (j *job) valueStore() checkpoint.Store {
	store := j.checkpoints.Store
	store.Folder += "/" + valuesFolder
	return store
}

func (j *job) dropValue(ctx context.Context, key checkpoint.Key, summary valueSummary) {
	if store := j.valueStore(); j.isDurable() && store.Put(ctx, summaryName(key), summary) == nil {
		_ = j.Storage.Remove(ctx, store.Folder+"/"+key.PlanName()) // or it goes with the work folder
	}
}

// recallDropped reports whether an earlier run has dropped a value, and this one may do without it.
func (j *job) recallDropped(ctx context.Context, key checkpoint.Key, summary *valueSummary) (bool, error) {
	if !j.Resume || j.distrust {
		return false, nil
	}
	return j.valueStore().Get(ctx, summaryName(key), summary)
}
