package jsonl

import (
	"bufio"
	"cmp"
	"context"
	"io"

	"example.com/tuskless/format/row"
	"example.com/tuskless/output"
)

// Check refuses a T that cannot be written. See [output.Check].
func (Rows[T]) Check() error {
	_, err := row.Encoder[T]()
	return err
}

// Create implements [output.Format].
func (f Rows[T]) Create(ctx context.Context, part output.Part) (output.Writer[T, struct{}], error) {
	file, err := f.CreateStream(ctx, part)
	if err != nil {
		return nil, err
	}
	return &writer[T]{encoder: newEncoder[T](), file: file, buffer: bufio.NewWriterSize(file, 256<<10)}, nil
}

// CreateStream implements [output.Flat]. The file's name ends with .jsonl, before any
// codec's suffix.
func (f Rows[T]) CreateStream(ctx context.Context, part output.Part) (io.WriteCloser, error) {
	if err := f.Check(); err != nil {
		return nil, err
	}
	part.Name += ".jsonl"
	return part.Create(ctx)
}

// Appender implements [output.Flat]. Its function panics with the error for a row that
// cannot be written, such as one with text that is not UTF-8.
func (Rows[T]) Appender(output.Settings) func(dst []byte, record T, _ struct{}) []byte {
	e := newEncoder[T]()
	return func(dst []byte, record T, _ struct{}) []byte {
		dst, err := e.appendLine(dst, record)
		if err != nil {
			panic(err)
		}
		return dst
	}
}

type encoder[T any] struct {
	toRow  func(*T) (row.Row, error)
	record T // a copy here keeps the caller's off the heap
	json   row.JSONWriter
}

func newEncoder[T any]() *encoder[T] {
	toRow, err := row.Encoder[T]()
	if err != nil {
		toRow = func(*T) (row.Row, error) { return row.Row{}, err }
	}
	return &encoder[T]{toRow: toRow}
}

func (e *encoder[T]) appendLine(dst []byte, record T) ([]byte, error) {
	e.record = record
	r, err := e.toRow(&e.record)
	if err != nil {
		return dst, err
	}
	if dst, err = e.json.AppendRow(dst, r); err != nil {
		return dst, err
	}
	return append(dst, '\n'), nil
}

type writer[T any] struct {
	*encoder[T]
	line   []byte
	file   io.Closer
	buffer *bufio.Writer
}

func (w *writer[T]) Write(record T, _ struct{}) (err error) {
	if w.line, err = w.appendLine(w.line[:0], record); err == nil {
		_, err = w.buffer.Write(w.line)
	}
	return err
}

func (w *writer[T]) Close() error { return cmp.Or(w.buffer.Flush(), w.file.Close()) }
