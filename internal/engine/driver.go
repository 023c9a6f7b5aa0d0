package engine

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/docker/go-units"

	"example.com/tuskless/internal/engine/checkpoint"
	"example.com/tuskless/internal/engine/remote"
	"example.com/tuskless/internal/engine/task"
)

const (
	// valuesFolder is where among the checkpoints fetched records are kept.
	valuesFolder = "values"
	// maxInlineValue is the largest that every later order repeats.
	maxInlineValue = 1 << 10
	// Fetched records may take one part in valueShare of the memory.
	valueShare = 8
)

// A driver is the [Driver] of the process that runs the job.
type driver struct {
	ctx context.Context
	*job
	// acting is set while an action runs, and so only tasks can use values.
	acting *atomic.Bool
}

func (d driver) Run(s *Stage) error {
	d.acting.Store(true)
	defer d.endAction()
	return d.finish(d.ctx, s, true)
}

func (d driver) endAction() {
	if d.acting.Store(false); d.cluster != nil {
		d.cluster.Replay.Actions++
	}
}

func (d driver) Fetch(stages []*Stage, purpose string, overhead int64) (*Value, error) {
	d.acting.Store(true)
	defer d.endAction()
	var fetched remote.Value
	var summary valueSummary
	var dropped bool
	var key checkpoint.Key
	err := errInputsNeeded
	for needed := false; errors.Is(err, errInputsNeeded); needed = true {
		if err := d.finishAll(d.ctx, slices.Values(stages), needed); err != nil {
			return nil, err
		}
		outputs := outputsOf(stages)
		if records, bytes := task.Totals(outputs); !d.hasRoom(d.ctx, bytes+records*overhead) {
			return nil, fmt.Errorf("%s: %d records would take %s, and all that a pipeline brings back may take %s at a time: "+
				"write or join them, or raise --memory", purpose, records, units.BytesSize(float64(bytes+records*overhead)), units.BytesSize(float64(d.valueLimit())))
		}
		key = checkpoint.KeyOf(d.checkpoints.digest, stages[0].Name, checksums(outputs))
		if dropped, err = d.recallDropped(d.ctx, key, &summary); !dropped && err == nil {
			err = d.decide(d.ctx, valuesFolder, key, &fetched, func() error { return d.read(stages, &fetched) })
			summary = valueSummary{fetched.Records, sha256.Sum256(fetched.Data)}
		}
	}
	if err != nil {
		return nil, err
	}
	d.fetched, fetched.Records = checkpoint.KeyOf(d.fetched, summary.Sum), summary.Records
	isLarge := len(fetched.Data) > maxInlineValue
	if d.cluster != nil {
		sent := fetched
		if isLarge || dropped {
			sent.Data, sent.Folder, sent.Name = nil, d.valueStore().Folder, key.PlanName()
		}
		d.cluster.Replay.Values = append(d.cluster.Replay.Values, sent)
	}
	used := new(atomic.Bool)
	value := &Value{Records: fetched.Records, replayed: dropped, acting: d.acting, usedByProgram: used}
	if value.load = func() ([]byte, error) { return fetched.Data, nil }; dropped {
		value.load = func() ([]byte, error) { return nil, errValueDropped }
	}
	d.hold(value, int64(len(fetched.Data))+fetched.Records*overhead, func(ctx context.Context) {
		if isLarge && !used.Load() {
			d.dropValue(ctx, key, summary)
		}
	})
	return value, nil
}

func (d driver) read(stages []*Stage, into *remote.Value) error {
	if err := inputsAreAvailable(slices.Values(stages)); err != nil {
		return err
	}
	outputs := outputsOf(stages)
	records, bytes := task.Totals(outputs)
	into.Records, into.Data = records, make([]byte, 0, bytes)
	for _, out := range outputs {
		err := d.ReadValues(d.ctx, out, func(value []byte) {
			into.Data = append(binary.AppendUvarint(into.Data, uint64(len(value))), value...)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *job) valueLimit() int64 {
	if j.cluster != nil {
		return min(j.TotalMemory(), j.cluster.WorkerMemory()) / valueShare
	}
	return j.TotalMemory() / valueShare
}

// A Value is encoded records that [Driver.Fetch] has brought into this process. They
// count against the job's memory for as long as the program holds the Value.
type Value struct {
	Records  int64
	load     func() ([]byte, error)
	release  func()
	replayed bool

	acting, usedByProgram *atomic.Bool // nil in a worker
}

// Use precedes each use of the records. If the program itself uses them, and not
// only its tasks, then a resumed run and a worker need them too, so they are never dropped.
func (v *Value) Use() {
	if v.acting != nil && !v.acting.Load() {
		v.usedByProgram.Store(true)
	}
}

// Take passes each record to take. It may be called once.
func (v *Value) Take(take func(record []byte)) error {
	data, err := v.load()
	for v.load = nil; len(data) > 0; {
		size, start := binary.Uvarint(data)
		take(data[start:][:size])
		data = data[start+int(size):]
	}
	return err
}

// Release ends the value's claim on the job's memory.
func (v *Value) Release() {
	if v.release != nil {
		v.release()
	}
}

// IsReplayed reports whether the value may well not be needed: this process is a
// worker, or an earlier run has finished with the value.
func (v *Value) IsReplayed() bool { return v.replayed }
