package jobs

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"runtime"

	"example.com/tuskless"
	"example.com/tuskless/format/catalog"
	"example.com/tuskless/format/row"
	"example.com/tuskless/input"
	"example.com/tuskless/internal/engine"
	"example.com/tuskless/output"
	"example.com/tuskless/progress"
)

// Convert returns a driver that copies rows, in input order, to the format rows.To. The
// default is the first file's format, or JSON Lines if that cannot be written. Folders
// are read to any depth. The formats must be in the catalog: see package
// [example.com/tuskless/format/standard].
//
// A format that needs a schema gets rows.Schema, or else one that holds all the input.
// Files that declare none are then read twice.
func Convert(rows catalog.Options) tuskless.Driver {
	return func(ctx context.Context, paths tuskless.Paths, options tuskless.Options) (tuskless.Result, error) {
		defer engine.OpenStorage(&options)()
		options.Input.Recursive = true
		ctx, env, release := engine.Preview(ctx, paths.Output, options)
		defer release()

		// The cache keeps the work on each split, so a new file must not move the others' bounds.
		c := conversion{Paths: paths, Rows: rows, Packed: options.Cache == ""}
		if c.Packed {
			spread(&options)
		}
		if rows.To != "" && !rows.LacksSchema() {
			return c.run(ctx, options)
		}
		splits, err := rows.Input().Splits(ctx, env, paths.Inputs)
		if err != nil {
			return tuskless.Result{}, err
		}
		if c.Rows.To = cmp.Or(rows.To, formatLike(splits)); !c.Rows.LacksSchema() {
			return c.run(ctx, options)
		}
		declared, complete, err := c.declaredSchema(ctx, env, splits)
		if err != nil {
			return tuskless.Result{}, err
		}
		if !complete {
			return c.inferAndRun(ctx, declared, options)
		}
		c.Rows.Schema = declared.String()
		return c.run(ctx, options)
	}
}

// spread asks for a split for each thread, unless the user chose their size. More
// would only make the part files smaller.
func spread(options *tuskless.Options) {
	if in := &options.Input; in.MinSplit == 0 && in.MaxSplit == 0 && in.BlockSize == 0 && in.Maps == 0 {
		in.MinSplit = 4 << 20
		if options.Launcher == nil && !options.Resume { // a resumed job needs the same splits with any threads
			in.Maps = cmp.Or(options.Threads, runtime.GOMAXPROCS(0))
		} else {
			in.Maps = 64
		}
	}
}

// formatLike returns the format of the first split, if that can be written.
func formatLike(splits []input.Split) string {
	if len(splits) > 0 {
		if format, _, _ := catalog.FormatOf(splits[0]); format.Output != nil {
			return format.Name
		}
	}
	return "jsonl"
}

type conversion struct {
	tuskless.Paths
	Rows catalog.Options
	// Packed lets small files share a task and a part file.
	Packed bool
}

func (c conversion) run(ctx context.Context, options tuskless.Options) (tuskless.Result, error) {
	result, err := convert.Run(ctx, c, options)
	if err == nil && c.Rows.LacksSchema() && options.Watch != nil {
		options.Watch(progress.Warning{Text: "no part files are written, since there are no rows to take a schema from: --schema gives one"})
	}
	return result, err
}

func (c conversion) pack(rows input.Format[int64, row.Row]) input.Format[int64, row.Row] {
	if c.Packed {
		return input.Combine[int64, row.Row]{Format: rows}
	}
	return rows
}

var convert = tuskless.Define("convert", func(c conversion) (*tuskless.Job[row.Row, struct{}], error) {
	format, err := c.Rows.Output()
	mapper := copyRows
	if c.Rows.LacksSchema() {
		format = output.Null[row.Row, struct{}]{}
		mapper = tuskless.EachRecord(func(*tuskless.Context[row.Row, struct{}], int64, row.Row) error {
			return fmt.Errorf("no row has a field, so none can be written as %s", c.Rows.To)
		})
	}
	return &tuskless.Job[row.Row, struct{}]{
		Input:    tuskless.Map(c.Inputs, c.pack(c.Rows.Input()), mapper),
		Output:   tuskless.Write(format, c.Output),
		Reducers: tuskless.MapOnly,
	}, err
})

func copyRows(c *tuskless.Context[row.Row, struct{}], rows iter.Seq2[int64, row.Row]) error {
	for _, r := range rows {
		c.Emit(r, struct{}{})
	}
	return nil
}
