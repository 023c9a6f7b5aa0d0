package jobs

import (
	"context"
	"errors"
	"slices"
	"sync"

	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/format/catalog"
	"example.com/tuskless/format/row"
	"example.com/tuskless/input"
)

// Matching says which rows a join puts together.
type Matching struct {
	// Left and Right are the key's fields on each side.
	Left, Right []string
	// KeepLeft also writes the left rows that have no match.
	KeepLeft bool
}

// Join returns a driver that takes two inputs, left and right. It writes each left row's
// fields, then those of a right row with the same key, but for the key. A name that
// both have gets "_right". Rows come in the left's order, and each one's matches in the right's.
//
// Keys match as [row.ByText] says, and a null matches nothing.
func Join(rows catalog.Options, on Matching) tuskless.Driver {
	return func(ctx context.Context, paths tuskless.Paths, options tuskless.Options) (tuskless.Result, error) {
		if len(paths.Inputs) != 2 || len(on.Left) == 0 || len(on.Left) != len(on.Right) {
			return tuskless.Result{}, errors.New("a join needs two inputs, and as many fields of the one as of the other")
		}
		partPerSplit(&options)
		params := joinParams{newRowParams(paths, rows, &options), on}
		return join.Run(ctx, params, options)
	}
}

type joinParams struct {
	rowParams
	On Matching
}

var join = flow.Define("join", func(p *flow.Pipeline, params joinParams) (err error) {
	j, side := joiner{on: params.On}, params.rowParams
	side.Inputs = params.Inputs[:1]
	if j.left, err = openTable(p, side, j.on.Left); err != nil {
		return err
	}
	side.Inputs, side.Rows.To = params.Inputs[1:], j.left.To
	if j.right, err = openTable(p, side, j.on.Right); err != nil {
		return err
	}
	if err := j.chooseColumns(); err != nil {
		return err
	}
	joined, err := j.rows()
	if err != nil {
		return err
	}
	return j.left.write(joined.Named("join"), func() (row.Schema, error) { return j.columns, nil })
})

type joiner struct {
	on          Matching
	left, right *table
	columns     row.Schema
	// added are the right's fields that are written, and renamed are their names in the output.
	added, renamed []string
}

func (j *joiner) chooseColumns() (err error) {
	if j.columns, err = j.left.columns(); err != nil {
		return err
	}
	rights, err := j.right.columns()
	rights = slices.DeleteFunc(rights, func(f row.Field) bool { return slices.Contains(j.on.Right, f.Name) })
	inLeft, taken := map[string]bool{}, map[string]bool{}
	for _, field := range j.columns {
		inLeft[field.Name], taken[field.Name] = true, true
	}
	for _, field := range rights {
		taken[field.Name] = true
	}
	for _, field := range rights {
		j.added = append(j.added, field.Name)
		for clashes := inLeft[field.Name]; clashes; clashes = taken[field.Name] {
			field.Name += "_right"
		}
		taken[field.Name], field.Required = true, field.Required && !j.on.KeepLeft
		j.columns, j.renamed = append(j.columns, field), append(j.renamed, field.Name)
	}
	return err
}

// rows looks one side up in the other if that is small, and else shuffles both keys.
// Left rows are never shuffled.
func (j *joiner) rows() (*flow.Dataset[*row.Row], error) {
	p := j.left.p
	rights := flow.Process(j.right.read(), j.keyRights).Named("read the right")
	// Only the plans that read the left twice need it cut.
	splits := sync.OnceValue(func() *flow.Splits { return flow.Cut(p, j.left.Inputs, j.left.byParts()) })
	places := sync.OnceValue(func() *flow.Dataset[flow.Pair[[]byte, flow.Place]] {
		return flow.Process(flow.ReadPlaced(splits(), j.left.byParts(j.on.Left...)).Uncounted(), j.keyPlaces).Named("read the left keys")
	})
	rejoin := func(found *flow.Dataset[match]) *flow.Dataset[*row.Row] {
		return flow.Process(flow.Rejoin(splits(), j.left.byParts(), found.Named("match")), j.mergeMatches)
	}
	leftIsSmaller, err := flow.Inspect(p, j.leftIsMuchSmaller)
	if err != nil {
		return nil, err
	}
	if leftIsSmaller {
		if lefts, err := flow.BroadcastIfSmall(places()); err != nil {
			return nil, err
		} else if lefts != nil {
			return rejoin(lookUpRights(rights, lefts)), nil
		}
	}
	if table, err := flow.BroadcastIfSmall(rights); err != nil {
		return nil, err
	} else if table != nil {
		return j.lookUpLefts(table), nil
	}
	return rejoin(flow.Map(flow.Values(flow.Join(places(), rights)), func(m flow.Joined[flow.Place, []byte]) match {
		return flow.KV(m.Left, m.Right)
	})), nil
}

// A match is the place of a left row, and the packed fields of a right one.
type match = flow.Pair[flow.Place, []byte]

// leftIsMuchSmaller goes by the files' sizes. It leans to the right side, since the left is read twice if its keys are the table.
func (j *joiner) leftIsMuchSmaller(ctx context.Context, env input.Env) (bool, error) {
	env.Warn = nil
	var sizes [2]int64
	for i, side := range []*table{j.left, j.right} {
		files, err := input.List(ctx, env, side.Inputs)
		if err != nil {
			return false, err
		}
		for _, file := range files {
			sizes[i] += file.Size
		}
	}
	return 2*sizes[0] < sizes[1], nil
}
