package engine

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"example.com/tuskless/internal/inorder"
	"example.com/tuskless/internal/shuffle"
	"example.com/tuskless/output"
)

// A Target is where a task's output goes: to the Buffer if the format is flat,
// and else to the Part.
type Target struct {
	Part   output.Part
	Buffer *inorder.Buffer
	file   io.Writer // under the Buffer
}

// writePart calls write with the current task's target.
func (a *Attempt) writePart(write func(Target) error) (err error) {
	r := a.runner
	folder, err := a.Folder()
	if err != nil {
		return err
	}
	part := output.Part{
		Storage: meteredFS{r.Storage, a}, Folder: folder, Name: fmt.Sprintf("part-%05d", a.ID().Task.Number),
		Settings: r.Output, Named: r.Named, Codecs: r.job.Codecs,
		Threads: max(len(a.lanes), r.budget.threads/cmp.Or(r.plan.Reduces, r.plan.Maps)), TempDir: r.TempDir,
	}
	if r.job.CreateStream == nil {
		return write(Target{Part: part})
	}
	file, err := r.job.CreateStream(a.ctx, part)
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
	if err := cmp.Or(write(Target{part, buffer, direct}), a.Err()); err != nil {
		return err
	}
	return buffer.Flush()
}

// writePieces calls write for each piece of a flat part file, on all of the attempt's lanes at once.
func (a *Attempt) writePieces(to Target, pieces, pieceSize int, write func(lane *shuffle.Lane, piece int, to Target) error) error {
	idle := make(chan *shuffle.Lane, len(a.lanes))
	for _, lane := range a.lanes {
		idle <- lane
	}
	return inorder.Write(a.ctx, to.file, pieces, len(a.lanes), pieceSize, func(_ context.Context, i int, out *inorder.Buffer) error {
		lane := <-idle
		defer func() { idle <- lane }()
		a.do(func() error { return write(lane, i, Target{Part: to.Part, Buffer: out}) })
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
