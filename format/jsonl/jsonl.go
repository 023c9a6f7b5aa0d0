// Package jsonl reads and writes JSON Lines: one JSON object on each line.
//
// Each line is validated in full, as [row.JSONReader.Parse] describes, whichever fields
// a job takes. A bad one is an [input.BadRecordError], and blank ones are passed over.
// Line ends, byte order marks, UTF-16, compression and splits are those of [input.Text],
// and so is a record's key.
package jsonl

import (
	"context"
	"slices"
	"strings"

	"example.com/tuskless/format/row"
	"example.com/tuskless/input"
)

// Rows is the input and output format of JSON Lines. T is a struct or [row.Row]. The
// zero value is ready to use.
//
// As an output it is an [output.Flat] format.
type Rows[T any] struct {
	// Fields chooses the fields to read. See [row.Input].
	Fields []string
	// Columns is the schema to write, as in [row.Output]. If it is nil, each row keeps its own fields.
	Columns row.Schema
	// ForInference is for a reader whose rows only go to a [row.Inference]. See [row.JSONReader].
	ForInference bool
}

// Splits implements [input.Format].
func (f Rows[T]) Splits(ctx context.Context, env input.Env, paths []string) ([]input.Split, error) {
	return row.Input[T]{Source: f, Fields: f.Fields}.Splits(ctx, env, paths)
}

// Open implements [input.Format].
func (f Rows[T]) Open(ctx context.Context, env input.Env, split input.Split) (input.Reader[int64, T], error) {
	return row.Input[T]{Source: f, Fields: f.Fields}.Open(ctx, env, split)
}

// Select implements [row.Source].
func (f Rows[T]) Select(fields row.Selection) input.Format[int64, *row.Row] {
	// A path passes over parts of a value, which would then count as seen.
	inside := slices.ContainsFunc(fields, func(path string) bool { return strings.Contains(path, ".") })
	return selected{fields, f.ForInference && !inside}
}

// Schema implements [row.Source]. It returns nil, since only the rows can tell.
func (Rows[T]) Schema(context.Context, input.Env, input.Split) (row.Schema, error) { return nil, nil }

// Lines is the input format whose values are the lines that [Rows] accepts, undecoded.
// They are as the file has them, except that a NaN or an infinity gets quotes.
type Lines struct{}

// Splits implements [input.Format].
func (Lines) Splits(ctx context.Context, env input.Env, paths []string) ([]input.Split, error) {
	return input.FileFormat[int64, []byte]{Splittable: input.Always, Text: true, Plan: checkLayout}.Splits(ctx, env, paths)
}

// Open implements [input.Format].
func (Lines) Open(ctx context.Context, env input.Env, split input.Split) (input.Reader[int64, []byte], error) {
	rows, err := openRows(ctx, env, split, row.Selection{})
	if err != nil {
		return nil, err
	}
	return lineReader{rows}, nil
}
