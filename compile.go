package tuskless

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"example.com/tuskless/input"
	"example.com/tuskless/internal/engine"
	"example.com/tuskless/internal/ordered"
	"example.com/tuskless/internal/shuffle"
	"example.com/tuskless/progress"
)

// compile hides the job's types from the engine, which deals in bytes.
func (j *Job[K, V]) compile() (*engine.Job, error) {
	if err := j.check(); err != nil {
		if j.Cleanup != nil {
			j.Cleanup()
		}
		return nil, err
	}
	if j.GroupKey != nil && !j.GroupNeighbours {
		byGroup := *j
		byGroup.SortKey = j.sortKeyByGroup()
		j = &byGroup
	}
	return &engine.Job{
		Code: code[K, V]{j}, Output: j.Output.folder, Committer: j.Committer, CreateStream: j.Output.createStream,
		Reducers: j.Reducers, Folds: j.foldsEarly(), TotalOrder: j.TotalOrder, KeepSplits: j.KeepSplits,
		// A range of keys could end inside a group of several.
		Stateless: (j.Stateless || j.Output.stateless) && j.GroupKey == nil,
		Codecs:    j.Codecs, Ship: j.Ship, Cleanup: j.Cleanup,
	}, nil
}

func (j *Job[K, V]) check() error {
	switch {
	case len(j.Input.sources) == 0:
		return errors.New("the job has no Input")
	case j.Output.reduce == nil:
		return errors.New("the job has no Output")
	case j.Fold != nil && j.Combiner != nil:
		return errors.New("the job has both a Fold and a Combiner")
	case j.TotalOrder && j.Partition != nil:
		return errors.New("the job has both TotalOrder and a Partition function")
	case j.TotalOrder && j.GroupKey != nil:
		return errors.New("the job has both TotalOrder and a GroupKey, so a group could be cut in two")
	}
	return j.Output.err
}

// code is a job as an [engine.Code].
type code[K, V any] struct{ *Job[K, V] }

func (j code[K, V]) Check(reducers int) error {
	switch {
	case reducers > 0:
		return cmp.Or(ordered.Check[K](), ordered.Check[V]())
	case j.Output.bypass == nil:
		return errors.New("the job needs a reducer: its output format cannot write what its mapper emits")
	}
	return nil
}

func (j code[K, V]) Splits(ctx context.Context, env input.Env) (engine.SplitList, error) {
	var all engine.SplitList
	var errs []error
	for i, source := range j.Input.sources {
		splits, err := source.splits(ctx, env)
		errs = append(errs, err)
		all = all.Append(i, splits...)
	}
	return all, errors.Join(errs...)
}

func (j code[K, V]) runMapper(c *Context[K, V], split engine.Split) error {
	return j.Input.sources[split.Source].run(c, split.Split)
}

func (j code[K, V]) TryMapper(attempt *engine.Attempt, split engine.Split, take func(key []byte)) error {
	emit := func(K, V) { attempt.Proceed() }
	if take != nil {
		encode := j.keyEncoder()
		emit = func(key K, _ V) { take(encode(key)) }
	}
	return j.runMapper(newContext(attempt, emit), split)
}

func (j code[K, V]) Spec(attempt *engine.Attempt, reducers int, cuts [][]byte) shuffle.Spec {
	return shuffle.Spec{Partitions: reducers, Partition: j.partitioner(reducers, cuts), Combine: j.combiner(attempt)}
}

func (j code[K, V]) MapToShuffle(attempt *engine.Attempt, splits iter.Seq[engine.Split], to *shuffle.Collector) error {
	newIntake := j.tallyIntake
	if j.foldsInTable() {
		newIntake = j.tableIntake
	}
	in := newIntake(attempt, to)
	for split := range splits {
		attempt.Fail(j.runMapper(newContext(attempt, in.emit), split))
	}
	if err := attempt.Err(); err != nil {
		return err
	}
	attempt.Count(progress.MapOutputRecords, in.records)
	attempt.Count(progress.MapOutputBytes, in.bytes)
	return in.flush()
}

func (j code[K, V]) MapToOutput(attempt *engine.Attempt, split engine.Split, to engine.Target) error {
	records, err := j.Output.bypass(attempt, to, func(c *Context[K, V]) error { return j.runMapper(c, split) })
	attempt.Count(progress.MapOutputRecords, records)
	return err
}

func (j code[K, V]) Reduce(attempt *engine.Attempt, sorted *shuffle.Stream, to engine.Target) error {
	group := j.newGroup(attempt, sorted)
	defer group.release()
	if !j.foldsEarly() { // or else few of a key's records get this far
		group.heavy = 2
	}
	records, err := j.Output.reduce(attempt, group, to)
	attempt.Count(progress.ReduceInputGroups, group.groups)
	attempt.Count(progress.ReduceInputRecords, group.records)
	attempt.Count(progress.ReduceOutputRecords, records)
	return err
}
