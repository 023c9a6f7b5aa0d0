package row

import (
	"context"

	"example.com/tuskless/input"
)

// ByPointer returns a [Source]'s format, given one whose records point to rows. An
// [Input] then fills structs through the pointers, which for narrow rows is much
// quicker than copying each Row from reader to reader.
func ByPointer(format input.Format[int64, *Row]) input.Format[int64, Row] {
	return pointerFormat{format}
}

type pointerFormat struct{ input.Format[int64, *Row] }

func (f pointerFormat) Open(ctx context.Context, env input.Env, split input.Split) (input.Reader[int64, Row], error) {
	pointers, err := f.Format.Open(ctx, env, split)
	if err != nil {
		return nil, err
	}
	return &copyingReader{pointers}, nil
}

// A copyingReader gives the rows that another reader points to.
type copyingReader struct{ input.Reader[int64, *Row] }

func (r *copyingReader) Next() (int64, Row, error) {
	key, row, err := r.Reader.Next()
	if err != nil {
		return key, Row{}, err
	}
	return key, *row, nil
}

// A pointingReader points to the rows that another reader gives.
type pointingReader struct {
	input.Reader[int64, Row]
	row Row
}

func (r *pointingReader) Next() (key int64, _ *Row, err error) {
	key, r.row, err = r.Reader.Next()
	return key, &r.row, err
}

func pointersTo(rows input.Reader[int64, Row]) input.Reader[int64, *Row] {
	if copying, ok := rows.(*copyingReader); ok {
		return copying.Reader
	}
	return &pointingReader{Reader: rows}
}
