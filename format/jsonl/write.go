package jsonl

import (
	"context"
	"io"

	"example.com/tuskless/format/row"
	"example.com/tuskless/output"
)

// Check refuses a T that cannot be written. See [output.Check].
func (f Rows[T]) Check() (err error) {
	if f.Columns == nil {
		_, err = row.Encoder[T]()
	} else {
		_, err = row.OutputSchema[T](f.Columns)
	}
	return err
}

// Create implements [output.Format].
func (f Rows[T]) Create(ctx context.Context, part output.Part) (output.Writer[T, struct{}], error) {
	return output.NewFlatWriter(ctx, f, part)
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

// Appender implements [output.Flat]. It refuses a row with text that is not UTF-8.
func (f Rows[T]) Appender(output.Settings) func(dst []byte, record T, _ struct{}) []byte {
	var json row.JSONWriter
	return row.Appender[T](f.Columns, func(dst []byte, r row.Row) ([]byte, error) {
		dst, err := json.AppendRow(dst, r)
		return append(dst, '\n'), err
	})
}
