// Package parquet reads and writes Apache Parquet files as rows.
package parquet

import (
	"context"
	"errors"

	"example.com/tuskless/format/row"
	"example.com/tuskless/input"
)

// Rows is the format of Parquet files. T is a struct or [row.Row], and the key is
// the row's number in its file, from 0. The zero value is ready for use.
//
// A file is cut between row groups, and only the columns that T or Fields names are
// read.
type Rows[T any] struct {
	// Fields names the fields to read when T is [row.Row]; nil reads all.
	Fields []string
	// Columns is the schema to write. If it is nil, that is T's own.
	Columns row.Schema
}

// Select implements [row.Source].
func (Rows[T]) Select(fields row.Selection) input.Format[int64, row.Row] {
	return selected{input.FileFormat[int64, row.Row]{
		Splittable: input.Always, Stored: true, Sparse: true,
		Plan: func(in *input.Stream) (input.FilePlan, error) { return planFile(in, fields) },
		Read: func(in *input.Stream) func() (int64, row.Row, error) { return newReader(in, fields).next },
	}}
}

// selected is the format that reads some of a file's fields.
type selected struct {
	input.FileFormat[int64, row.Row]
}

// Splits leaves each split only its own part of the file's index.
func (f selected) Splits(ctx context.Context, env input.Env, paths []string) ([]input.Split, error) {
	splits, err := f.FileFormat.Splits(ctx, env, paths)
	for i, split := range splits {
		splits[i].Data = index(split.Data).within(split.Start, split.Start+split.Length)
	}
	return splits, err
}

// Schema implements [row.Source]. It gives the types in the file's footer.
func (Rows[T]) Schema(ctx context.Context, env input.Env, split input.Split) (row.Schema, error) {
	var schema row.Schema
	file, err := input.FileFormat[int64, row.Row]{
		Stored: true, Sparse: true,
		Read: func(in *input.Stream) func() (int64, row.Row, error) {
			return func() (_ int64, _ row.Row, err error) {
				schema, err = readSchema(in)
				return 0, row.Row{}, nameFile(in, err)
			}
		},
	}.Open(ctx, env, split)
	if err != nil {
		return nil, err
	}
	_, _, err = file.Next()
	return schema, errors.Join(err, file.Close())
}
