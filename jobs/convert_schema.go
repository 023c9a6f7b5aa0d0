package jobs

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"example.com/tuskless"
	"example.com/tuskless/format/catalog"
	"example.com/tuskless/format/row"
	"example.com/tuskless/input"
	"example.com/tuskless/output"
	"example.com/tuskless/storage"
)

// writesCells reports whether the output has no types, so that only the fields' names count.
func (c conversion) writesCells() bool {
	format, _ := catalog.Lookup(c.Rows.To)
	return format.Table != nil
}

// widen returns a schema that also holds the rows of more.
func (c conversion) widen(schema, more row.Schema) (row.Schema, error) {
	if c.writesCells() {
		more = slices.Clone(more)
		for i := range more {
			more[i].Type = row.Type{Kind: row.Cell}
		}
	}
	if schema == nil {
		return more, nil
	}
	return row.Join(schema, more)
}

// declaredSchema joins the schemas that files declare, and reports whether each has one.
func (c conversion) declaredSchema(ctx context.Context, env input.Env, splits []input.Split) (joined row.Schema, complete bool, _ error) {
	complete = true
	for i, split := range splits {
		if i > 0 && split.File.Path == splits[i-1].File.Path {
			continue
		}
		schema, err := c.Rows.Input().Schema(ctx, env, splits[i:i+1])
		if err != nil {
			return nil, false, err
		}
		if schema == nil {
			complete = false
		} else if joined, err = c.widen(joined, schema); err != nil {
			return nil, false, fmt.Errorf("%s does not agree with the files before it: %w", split.File.Path, err)
		}
	}
	return joined, complete, nil
}

// inferAndRun first reads the files that declare no schema, to find theirs. The rows
// are then read again from the input, so none loses a type on the way.
func (c conversion) inferAndRun(ctx context.Context, declared row.Schema, options tuskless.Options) (tuskless.Result, error) {
	var found string
	infer := func(ctx context.Context, paths tuskless.Paths, step tuskless.Options) (tuskless.Result, error) {
		first := c
		first.Output, step.Cache = paths.Output, ""
		result, err := findSchema.Run(ctx, first, step)
		if found = result.Output; err == nil {
			result.Counters, result.Omitted = nil, nil // the second pass counts the same rows
		}
		return result, err
	}
	write := func(ctx context.Context, _ tuskless.Paths, step tuskless.Options) (tuskless.Result, error) {
		inferred, err := mergeInferences(ctx, step.Storage, found)
		if err != nil {
			return tuskless.Result{}, err
		}
		schema, err := c.widen(declared, inferred)
		if err != nil {
			return tuskless.Result{}, fmt.Errorf("the files that have a schema do not agree with the other rows: %w", err)
		}
		c.Rows.Schema, step.Input, step.Cache = schema.String(), options.Input, options.Cache
		return c.run(ctx, step)
	}
	return tuskless.Chain(infer, write)(ctx, c.Paths, options)
}

// findSchema writes a part for each split: the split's name, a zero, and its [row.Inference].
var findSchema = tuskless.Define("find schema", func(c conversion) (*tuskless.Job[string, []byte], error) {
	spell := func(dst []byte, split string, inference []byte) []byte {
		return fmt.Appendf(dst, "%s\x00%s", split, inference)
	}
	return &tuskless.Job[string, []byte]{
		Input:    tuskless.Map(c.Inputs, c.pack(undeclared{c.Rows.Input()}), c.inferSplit),
		Output:   tuskless.Write(output.Lines[string, []byte](spell), c.Output),
		Reducers: tuskless.MapOnly,
	}, nil
})

func (c conversion) inferSplit(task *tuskless.Context[string, []byte], rows iter.Seq2[int64, row.Row]) error {
	var inference row.Inference
	var nulls []row.Value
	namesOnly := c.writesCells()
	for _, r := range rows {
		if namesOnly {
			nulls = slices.Grow(nulls[:0], len(r.Names))[:len(r.Names)]
			r.Values = nulls
		}
		if err := inference.Add(r); err != nil {
			return err
		}
	}
	text, err := inference.MarshalText()
	task.Emit(task.Split().String(), text)
	return err
}

func mergeInferences(ctx context.Context, fsys storage.FS, folder string) (row.Schema, error) {
	parts, err := storage.Names(ctx, fsys, folder)
	if err != nil {
		return nil, err
	}
	parts = slices.DeleteFunc(parts, func(name string) bool { return !strings.HasPrefix(name, "part-") })
	slices.SortFunc(parts, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	var all row.Inference
	for _, part := range parts {
		line, err := storage.ReadFile(ctx, fsys, folder+"/"+part)
		if err != nil {
			return nil, err
		}
		split, text, _ := strings.Cut(string(line), "\x00")
		var inference row.Inference
		if err := inference.UnmarshalText([]byte(text)); err != nil {
			return nil, err
		}
		if err := all.Merge(&inference); err != nil {
			return nil, fmt.Errorf("the rows of %s do not agree with those before: %w", split, err)
		}
	}
	return all.Schema(), nil
}

// undeclared reads only the files that declare no schema.
type undeclared struct{ row.Input[row.Row] }

func (u undeclared) Splits(ctx context.Context, env input.Env, paths []string) ([]input.Split, error) {
	splits, err := u.Input.Splits(ctx, env, paths)
	return slices.DeleteFunc(splits, func(split input.Split) bool {
		schema, failure := u.Source.Schema(ctx, env, split)
		err = cmp.Or(err, failure)
		return schema != nil
	}), err
}
