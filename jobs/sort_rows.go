package jobs

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/format/catalog"
	"example.com/tuskless/format/row"
)

// An Order is a field to sort by.
type Order struct {
	Field string
	// ByNumber reads text as a number, and refuses any other value.
	ByNumber, Reversed bool
}

// SortRows returns a driver that sorts rows by the first of by, then by the second, and
// so on. Nulls come last, and rows that tie stay in input order.
func SortRows(rows catalog.Options, by ...Order) tuskless.Driver {
	return func(ctx context.Context, paths tuskless.Paths, options tuskless.Options) (tuskless.Result, error) {
		if len(by) == 0 {
			return tuskless.Result{}, errors.New("there is no field to sort by")
		}
		params := sortParams{newRowParams(paths, rows, &options), by}
		return sortRows.Run(ctx, params, options)
	}
}

type sortParams struct {
	rowParams
	By []Order
}

// A keyedRow is a row as a [row.Packer] gives it, under keys from [row.AppendKey].
type keyedRow = flow.Pair[[]byte, []byte]

var sortRows = flow.Define("sort rows", func(p *flow.Pipeline, params sortParams) error {
	var fields []string
	for _, order := range params.By {
		fields = append(fields, order.Field)
	}
	in, err := openTable(p, params.rowParams, fields)
	if err != nil {
		return err
	}
	comparisons := make([]row.Comparison, len(fields))
	for i, order := range params.By {
		if comparisons[i] = in.comparison(order.Field); order.ByNumber {
			comparisons[i] = row.ByNumber
		}
	}
	keyed := flow.Process(in.read().Named("read"), func(_ *tuskless.Task, rows iter.Seq[*row.Row], emit func(keyedRow)) (err error) {
		picker, packer := row.NewPicker(fields), row.Packer{Usual: in.Usual}
		var key, packed []byte
		for r := range rows {
			key = key[:0]
			values := picker.Pick(r).Values
			for i := range values {
				if key, err = row.AppendKey(key, &values[i], comparisons[i], params.By[i].Reversed); err != nil {
					return fmt.Errorf("field %q: %w", fields[i], err)
				}
			}
			packed = packer.Append(packed[:0], r)
			emit(flow.KV(key, packed))
		}
		return nil
	})
	return in.write(unpack(flow.Values(flow.SortByKey(keyed)), in.Usual).Named("write"), in.columns)
})

// unpack returns borrowed rows.
func unpack(packed *flow.Dataset[[]byte], usual []string) *flow.Dataset[*row.Row] {
	return flow.Process(packed, func(_ *tuskless.Task, rows iter.Seq[[]byte], emit func(*row.Row)) error {
		packer := row.Packer{Usual: usual}
		for packed := range rows {
			emit(packer.Unpack(packed))
		}
		return nil
	})
}
