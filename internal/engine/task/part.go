package task

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"

	"example.com/tuskless/internal/inorder"
	"example.com/tuskless/internal/shuffle"
	"example.com/tuskless/output"
)

// usualPiece is how much of a part file a thread holds while it waits for its turn.
const usualPiece = 8 << 20

// writeParts runs the stage's code, and writes a part file for each task.
func (a *Attempt) writeParts(tasks iter.Seq[int]) error {
	if a.stage.ReadsFiles {
		for in := range a.inputs(tasks) {
			a.Fail(a.writePart(func(to Target, _ io.Writer) error {
				return a.stage.Run(a, func(yield func(Input) bool) { yield(in) }, to)
			}))
		}
		return a.Err()
	}
	for task := range tasks {
		m, err := a.beginMerge(task)
		if err == nil {
			err = a.writePart(m.write)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// writePart calls write with the current task's target and, if that is flat, the file under it.
func (a *Attempt) writePart(write func(to Target, file io.Writer) error) (err error) {
	r := a.runner
	folder, err := a.Folder()
	if err != nil {
		return err
	}
	part := output.Part{
		Storage: a.OutputStorage(), Folder: folder, Name: fmt.Sprintf("part-%05d", a.task),
		Settings: r.Output, Named: r.Settings, Codecs: r.Codecs,
		Threads: max(len(a.lanes), r.budget.threads/a.stage.Tasks), TempDir: r.TempDir,
	}
	if a.stage.CreateStream == nil {
		return write(Target{Part: part}, nil)
	}
	file, err := a.stage.CreateStream(a.ctx, part)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	direct := guardedWriter{file}
	var sink io.Writer = direct
	if part.Threads > 1 {
		behind := newWriteBehind(direct)
		sink = behind
		defer func() { err = cmp.Or(err, behind.wait()) }()
	}
	buffer := inorder.NewBuffer(sink, min(inorder.Step, r.budget.outputBuffer))
	defer buffer.Release()
	if err := cmp.Or(write(Target{Part: part, Buffer: buffer}, direct), a.Err()); err != nil {
		return err
	}
	return buffer.Flush()
}

// write fills a part file from the merge. If the attempt has several lanes, they
// each take ranges of keys, and append their pieces in order.
func (m merge) write(to Target, file io.Writer) (err error) {
	a := m.attempt
	ranges, room := []shuffle.Range{{}}, int64(a.runner.budget.outputBuffer/2)
	if len(a.lanes) > 1 {
		// A range's output should fit its buffer, and all threads end at about the same time.
		const worthAThread = 256 << 10
		size := min(room/2, usualPiece/2, max(m.bytes/int64(16*len(a.lanes)), worthAThread))
		if ranges, err = a.lanes[0].Ranges(m.runs, m.partition, size, room*3/4); err != nil {
			return err
		}
	}
	// Many runs make ranges large, and threads whose pieces do not fit take turns.
	typical := m.bytes / int64(len(ranges))
	if len(ranges) == 1 || typical > 2*room {
		return a.stage.Run(a, m.open(a.lanes[0], shuffle.Range{}), to)
	}
	idle := make(chan *shuffle.Lane, len(a.lanes))
	for _, lane := range a.lanes {
		idle <- lane
	}
	pieceSize := int(min(max(typical*3/2, usualPiece), room))
	return inorder.Write(a.ctx, file, len(ranges), len(a.lanes), pieceSize, func(_ context.Context, i int, out *inorder.Buffer) error {
		lane := <-idle
		defer func() { idle <- lane }()
		a.do(func() error { return a.stage.Run(a, m.open(lane, ranges[i]), Target{Part: to.Part, Buffer: out}) })
		return a.Err()
	})
}

// A guardedWriter is a user's stream, for goroutines where a panic would end the program.
type guardedWriter struct{ io.Writer }

func (w guardedWriter) Write(p []byte) (n int, err error) {
	err = Guard(func() (err error) {
		n, err = w.Writer.Write(p)
		return err
	})
	return n, err
}
