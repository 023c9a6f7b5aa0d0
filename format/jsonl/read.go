package jsonl

import (
	"bytes"
	"context"
	"fmt"

	"example.com/tuskless/format/row"
	"example.com/tuskless/input"
)

const (
	byteOrderMark = "\ufeff"
	whiteSpace    = " \t\r\n"
)

// selected is the format that gives the selected fields of each line.
type selected struct {
	fields       row.Selection
	forInference bool
}

func (selected) Splits(ctx context.Context, env input.Env, paths []string) ([]input.Split, error) {
	return Lines{}.Splits(ctx, env, paths)
}

func (s selected) Open(ctx context.Context, env input.Env, split input.Split) (input.Reader[int64, *row.Row], error) {
	rows, err := openRows(ctx, env, split, s.fields)
	if err != nil {
		return nil, err
	}
	rows.json.ForInference = s.forInference
	return rows, nil
}

func openRows(ctx context.Context, env input.Env, split input.Split, fields row.Selection) (*rowReader, error) {
	env.Delimiter = "" // the job's is for plain text
	lines, err := input.Text{}.Open(ctx, env, split)
	if err != nil {
		return nil, err
	}
	return &rowReader{Reader: lines, fields: fields}, nil
}

type rowReader struct {
	input.Reader[int64, []byte]
	fields row.Selection
	json   row.JSONReader
	row    row.Row
}

func (r *rowReader) Next() (offset int64, _ *row.Row, err error) {
	var line []byte
	for len(line) == 0 {
		if offset, line, err = r.Reader.Next(); err != nil {
			return 0, nil, err
		}
		if len(line) > 0 && line[0] != '{' {
			// Files that were joined may have a mark at the start of each.
			if line = bytes.TrimPrefix(line, []byte(byteOrderMark)); len(bytes.TrimLeft(line, whiteSpace)) == 0 {
				line = nil
			}
		}
	}
	parsed, err := r.json.Parse(line, r.fields)
	if err != nil {
		return offset, nil, &input.BadRecordError{Text: bytes.Clone(line), Err: fmt.Errorf("%s: %w", r.Position(), err)}
	}
	r.row.Names, r.row.Values = parsed.Names, parsed.Values // a copy of the whole would wait for its stores
	return offset, &r.row, nil
}

type lineReader struct{ *rowReader }

func (r lineReader) Next() (int64, []byte, error) {
	offset, _, err := r.rowReader.Next()
	if err != nil {
		return offset, nil, err
	}
	return offset, r.json.Object(), nil
}
