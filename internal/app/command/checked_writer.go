package command

import (
	"cmp"
	"io"
)

// A checkedWriter keeps the first error, for a result whose printer drops it.
type checkedWriter struct {
	to  io.Writer
	err error
}

func (w *checkedWriter) Write(p []byte) (int, error) {
	n, err := w.to.Write(p)
	w.err = cmp.Or(w.err, err)
	return n, err
}
