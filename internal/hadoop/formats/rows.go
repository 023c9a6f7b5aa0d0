package formats

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"example.com/tuskless/format/catalog"
	"example.com/tuskless/input"
	"example.com/tuskless/internal/mixed"
	"example.com/tuskless/internal/rowtext"
)

// inputNames returns the classes, and the catalog's formats that can be read.
func inputNames() []Class[Input] {
	table := append(slices.Clip(inputFormats), Class[Input]{Name: catalog.Text, Is: Input{Kind: Text}})
	for _, name := range catalog.Names() {
		if format, _ := catalog.Lookup(name); format.Source != nil {
			table = append(table, Class[Input]{Name: name, Is: Input{Kind: Rows}})
		}
	}
	return table
}

// takeRowOptions refuses the options that the named format would ignore.
func (in *Input) takeRowOptions(name string, options catalog.Options) error {
	in.Rows = options
	in.Rows.From, in.Rows.To, in.Rows.Schema = name, "", ""
	if options.RecordStart != "" {
		if in.Kind != Text {
			return fmt.Errorf("--record-start is for text, and not for %s", name)
		}
		if _, err := regexp.Compile(options.RecordStart); err != nil {
			return fmt.Errorf("--record-start: %w", err)
		}
		in.Kind, in.BinaryRows = MultiLine, false
	}
	format, _ := catalog.Lookup(name)
	switch {
	case options.DescribesCSV() && (in.Kind != Rows || format.Binary || format.Lines != nil):
		return errors.New("--header, --delimiter, --quotes, --encoding and --skip-lines need -inputformat csv or tsv")
	case in.choosesFields() && in.Kind != Rows && !in.BinaryRows:
		return errors.New(needsRows)
	}
	return nil
}

const needsRows = "--fields and --as need a format of rows, such as -inputformat csv or jsonl"

func (in Input) choosesFields() bool { return in.Rows.Fields != nil || in.Rows.AsJSON }

// HasRows reports whether a split's records are rows, which have no key worth showing.
func (in Input) HasRows(split input.Split) bool {
	return in.Kind == Rows || in.BinaryRows && len(split.Data) > 0
}

// Header returns the line that a script reads before a split's records, if there is one.
func (in Input) Header(split input.Split) (line []byte, ok bool) {
	if !in.HasRows(split) {
		return nil, false
	}
	return rowtext.Header(split)
}

// HeaderKey returns the key of a header, for a script that is sent keys: the offset 0.
func (in Input) HeaderKey() []byte {
	if in.PathInKey {
		return nil
	}
	return make([]byte, 8)
}

// linesOrRows reads the files of binary formats as rows, and all others as lines.
type linesOrRows struct {
	Input
	lines input.Format[int64, []byte]
}

func (f linesOrRows) Splits(ctx context.Context, env input.Env, paths []string) ([]input.Split, error) {
	if !f.choosesFields() { // planning lines reads each file's signature anyway
		splits, err := f.lines.Splits(ctx, env, paths)
		if !errors.Is(err, input.ErrNotText) {
			return splits, err
		}
		env.Warn = nil
	}
	files, err := input.List(ctx, env, paths)
	if err != nil {
		return nil, err
	}
	names, err := catalog.Detect(ctx, env, files)
	if err != nil {
		return nil, err
	}
	for i, file := range files {
		if format, _ := catalog.Lookup(names[i]); !format.Binary || file.Size == 0 {
			if names[i] = catalog.Text; f.choosesFields() && file.Size > 0 {
				return nil, fmt.Errorf("%s is read as lines: %s", file.Path, needsRows)
			}
		}
	}
	return mixed.Splits(env, files, names, func(env input.Env, name string, some []string) ([]input.Split, error) {
		if len(some) == len(files) { // what the user typed decides which folders are fields
			some = paths
		}
		if name == catalog.Text {
			return f.lines.Splits(ctx, env, some)
		}
		options := f.Rows
		options.From = name
		return rowtext.Format{Options: options}.Splits(ctx, env, some)
	})
}

func (f linesOrRows) Open(ctx context.Context, env input.Env, split input.Split) (input.Reader[int64, []byte], error) {
	if f.HasRows(split) {
		return rowtext.Format{Options: f.Rows}.Open(ctx, env, split)
	}
	return f.lines.Open(ctx, env, split)
}
