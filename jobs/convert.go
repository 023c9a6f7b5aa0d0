package jobs

import (
	"context"

	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/format/catalog"
)

// Convert returns a driver that copies rows, in input order, to the format rows.To.
func Convert(rows catalog.Options) tuskless.Driver {
	return func(ctx context.Context, paths tuskless.Paths, options tuskless.Options) (tuskless.Result, error) {
		partPerSplit(&options)
		params := newRowParams(paths, rows, &options)
		return convert.Run(ctx, params, options)
	}
}

var convert = flow.Define("convert", func(p *flow.Pipeline, params rowParams) error {
	in, err := openTable(p, params, nil)
	if err != nil {
		return err
	}
	return in.write(flow.ReadBorrowed(p, in.Inputs, in.byParts()).Named("convert"), in.columns)
})
