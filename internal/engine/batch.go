package engine

import (
	"slices"

	"example.com/tuskless/internal/engine/checkpoint"
	"example.com/tuskless/internal/engine/task"
)

const (
	// maxElasticBatch bounds the work that a retry repeats.
	maxElasticBatch = 2 << 30
	// maxLocalBatches bounds the outcomes that the driver holds, and the files
	// that a run with Resume must sync.
	maxLocalBatches = 1024
	// maxWritingBatches bounds the folders that a commit must empty and remove.
	maxWritingBatches = 256
	// A cluster's batch should take longer to run than to launch. The number of
	// batches bounds the reads that each reducer makes.
	minClusterBatch, maxClusterBatches = 256 << 20, 4096
	// Opening a split counts as this many bytes, here and on a cluster.
	openingCost, remoteOpeningCost = 4 << 10, 1 << 20
)

// failsBySplit reports whether each split must be a batch, so that it can be left out or searched.
func (j *job) failsBySplit() bool { return j.Map.MaxFailedPercent > 0 || j.SkipBadRecords }

// batches decides which tasks succeed or fail as one. If the result is elastic, an idle
// thread may take over the end of another's batch.
func (j *job) batches(s *Stage) (batches []task.Batch, elastic bool) {
	splits := s.plan.Splits
	tasksEach := 1
	switch {
	case !s.plan.ReadsFiles && s.Folds && s.plan.Checkpoints == "" && j.Reduce.MaxFailedPercent == 0:
		return []task.Batch{{End: s.plan.Tasks}}, true
	case !s.plan.ReadsFiles && s.Shuffle == nil && j.Launcher == nil && j.Reduce.MaxFailedPercent == 0:
		tasksEach = (s.plan.Tasks-1)/maxWritingBatches + 1
	case !s.plan.ReadsFiles || j.failsBySplit() || j.isCached(s):
	case j.Launcher != nil:
		return j.clusterBatches(splits), false
	case s.Folds && s.plan.Checkpoints == "":
		return pack(splits, bySize, maxElasticBatch), true
	case len(splits) > maxLocalBatches:
		return pack(splits, bySize, totalWeight(splits, bySize)/maxLocalBatches), false
	}
	for first := 0; first < s.plan.Tasks; first += tasksEach {
		batches = append(batches, task.Batch{First: first, End: min(first+tasksEach, s.plan.Tasks)})
	}
	return batches, false
}

// workers divides what is to do among a cluster's tasks. Each split has a cache entry
// of its own, so there a worker takes several batches.
func (j *job) workers(s *Stage, todo []checkpoint.Todo) (lists [][]checkpoint.Todo) {
	if !j.isCached(s) {
		return slices.Collect(slices.Chunk(todo, 1))
	}
	var splits task.SplitList
	for _, batch := range todo {
		splits = splits.With(s.plan.Split(batch.First))
	}
	for _, list := range j.clusterBatches(splits) {
		lists = append(lists, todo[list.First:list.End])
	}
	return lists
}

// clusterBatches gives about as many as mapreduce.job.maps asks for, if it is set.
func (j *job) clusterBatches(splits task.SplitList) []task.Batch {
	weigh := func(split task.Split) int64 {
		if split.Alone {
			return max(split.Size(), minClusterBatch)
		}
		return max(split.Size(), remoteOpeningCost)
	}
	total := totalWeight(splits, weigh)
	if j.Input.Maps > 0 {
		return pack(splits, weigh, total/int64(j.Input.Maps))
	}
	return pack(splits, weigh, max(minClusterBatch, total/maxClusterBatches))
}

// pack returns batches that each weigh about size. A split on a border joins the batch that has more of it.
func pack(splits task.SplitList, weigh func(task.Split) int64, size int64) []task.Batch {
	var batches []task.Batch
	passed, last := int64(0), int64(-1)
	for i, split := range splits.All() {
		weight := weigh(split)
		if place := (passed + weight/2) / max(size, 1); place != last {
			batches, last = append(batches, task.Batch{First: i}), place
		}
		batches[len(batches)-1].End = i + 1
		passed += weight
	}
	return batches
}

func bySize(split task.Split) int64 { return split.Size() + openingCost }

func totalWeight(splits task.SplitList, weigh func(task.Split) int64) (total int64) {
	for _, split := range splits.All() {
		total += weigh(split)
	}
	return total
}
