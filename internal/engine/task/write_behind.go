package task

import "io"

// A writeBehind lets an idle core write a buffer's bytes while the next are made.
type writeBehind struct {
	file    io.Writer
	written chan error // holds the last write's result when none is under way
	held    []byte
}

func newWriteBehind(file io.Writer) *writeBehind {
	w := &writeBehind{file: file, written: make(chan error, 1)}
	w.written <- nil
	return w
}

// Write returns the error of the write before.
func (w *writeBehind) Write(p []byte) (int, error) {
	if err := w.wait(); err != nil {
		return 0, err
	}
	<-w.written
	w.held = append(w.held[:0], p...)
	go func() {
		_, err := w.file.Write(w.held)
		w.written <- err
	}()
	return len(p), nil
}

func (w *writeBehind) wait() error {
	err := <-w.written
	w.written <- err
	return err
}
