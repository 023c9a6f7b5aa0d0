package task

import (
	"fmt"
	"iter"

	"example.com/tuskless/input"
	"example.com/tuskless/internal/shuffle"
	"example.com/tuskless/progress"
)

// inputs begins each of tasks in turn and yields its input, until the attempt fails.
func (a *Attempt) inputs(tasks iter.Seq[int]) iter.Seq[Input] {
	return func(yield func(Input) bool) {
		for task := range tasks {
			if !a.Attend() {
				return
			}
			split := a.stage.Split(task)
			a.beginTask(task, split.Split)
			if !yield(Input{Split: split}) {
				return
			}
		}
	}
}

// InputEnv is what the current task's reader gets.
func (a *Attempt) InputEnv() input.Env {
	r := a.runner
	return input.Env{
		Storage: meteredFS{r.InputStorage, a}, Settings: r.Input, Named: r.Settings,
		Codecs: r.Codecs, MaxRecord: r.budget.maxRecord,
		Count: func(group, name string, amount int64) { a.Count(progress.Name{Group: group, Counter: name}, amount) },
	}
}

// A merge is a partition of earlier stages' output, in runs few enough to be read at once.
type merge struct {
	attempt   *Attempt
	runs      []*shuffle.Run
	partition int
	bytes     int64
}

// beginMerge begins a task that reads earlier stages' output.
func (a *Attempt) beginMerge(task int) (m merge, err error) {
	a.beginTask(task, input.Split{})
	m = merge{attempt: a, partition: task}
	for _, out := range a.stage.Inputs {
		if m.runs = append(m.runs, out.runs...); out.File != "" {
			m.runs = append(m.runs, shuffle.OpenFile(outputFile{a, out.File}, out.Size, a.stage.Tasks))
		}
	}
	if m.runs, err = a.lanes[0].Narrow(attended{a.ctx, a}, m.runs, task); err != nil {
		return m, err
	}
	records, bytes, err := shuffle.Size(m.runs, task)
	a.expected.Store(records)
	a.Count(progress.ReduceShuffleBytes, bytes)
	m.bytes = bytes
	return m, err
}

// open yields a range of the keys, merged in a lane's memory.
func (m merge) open(lane *shuffle.Lane, keys shuffle.Range) iter.Seq[Input] {
	return func(yield func(Input) bool) {
		if sorted, err := lane.Merge(m.runs, m.partition, keys); err != nil {
			m.attempt.Fail(err)
		} else {
			yield(Input{Sorted: sorted})
		}
	}
}

// An outputFile is open only during a read, so a task may merge any number.
type outputFile struct {
	attempt *Attempt
	path    string
}

func (f outputFile) ReadAt(p []byte, offset int64) (n int, err error) {
	f.attempt.Proceed()
	file, err := f.attempt.runner.Storage.Open(f.attempt.ctx, f.path)
	if err == nil {
		defer file.Close()
		n, err = file.ReadAt(p, offset)
	}
	if n < len(p) {
		return n, fromStorage(fmt.Errorf("reading map output %s: %w", f.path, err))
	}
	return n, nil
}
