package engine

const (
	// maxElasticBatch bounds the work that a retry repeats.
	maxElasticBatch = 2 << 30
	// maxLocalBatches bounds the outcomes that the driver holds, and the files
	// that a run with Resume must sync.
	maxLocalBatches = 1024
	// A cluster's task should outlast its launch. Their number bounds the reads
	// that each reducer makes.
	minClusterBatch, maxClusterBatches = 256 << 20, 4096
	// Opening a split counts as this many bytes, here and on a cluster.
	openingCost, remoteOpeningCost = 4 << 10, 1 << 20
)

// failsBySplit reports whether each split must be a batch, so that it can be left out or searched.
func (r *runner) failsBySplit() bool { return r.Map.MaxFailedPercent > 0 || r.SkipBadRecords }

func (l local) mapBatches() (batches []batch, elastic bool) {
	splits := l.plan.splits
	switch {
	case l.failsBySplit():
	case !l.durable && l.plan.Reduces > 0 && l.job.Folds:
		return pack(splits, bySize, maxElasticBatch), true
	case len(splits) > maxLocalBatches:
		return pack(splits, bySize, totalWeight(splits, bySize)/maxLocalBatches), false
	}
	return oneEach(l.plan.Maps), false
}

// mapBatches gives about as many tasks as mapreduce.job.maps asks for, if it is set.
func (r *remote) mapBatches() (batches []batch, elastic bool) {
	if r.failsBySplit() {
		return oneEach(r.plan.Maps), false
	}
	weigh := func(split Split) int64 {
		if split.Alone {
			return max(split.Size(), minClusterBatch)
		}
		return max(split.Size(), remoteOpeningCost)
	}
	total := totalWeight(r.plan.splits, weigh)
	if r.Input.Maps > 0 {
		return pack(r.plan.splits, weigh, total/int64(r.Input.Maps)), false
	}
	return pack(r.plan.splits, weigh, max(minClusterBatch, total/maxClusterBatches)), false
}

// oneEach returns a batch for each task.
func oneEach(tasks int) []batch {
	batches := make([]batch, tasks)
	for i := range batches {
		batches[i] = batch{i, i + 1}
	}
	return batches
}

// pack returns batches that each weigh about size. A split goes where its middle lies.
func pack(splits SplitList, weigh func(Split) int64, size int64) []batch {
	var batches []batch
	passed, last := int64(0), int64(-1)
	for i, split := range splits.all() {
		weight := weigh(split)
		if place := (passed + weight/2) / max(size, 1); place != last {
			batches, last = append(batches, batch{First: i}), place
		}
		batches[len(batches)-1].End = i + 1
		passed += weight
	}
	return batches
}

func bySize(split Split) int64 { return split.Size() + openingCost }

func totalWeight(splits SplitList, weigh func(Split) int64) (total int64) {
	for _, split := range splits.all() {
		total += weigh(split)
	}
	return total
}
