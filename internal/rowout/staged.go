package rowout

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"example.com/tuskless"
	"example.com/tuskless/format/jsonl"
	"example.com/tuskless/format/row"
	"example.com/tuskless/input"
	"example.com/tuskless/internal/engine/badrecord"
	"example.com/tuskless/internal/store/outdir"
	"example.com/tuskless/output"
	"example.com/tuskless/progress"
	"example.com/tuskless/run"
	"example.com/tuskless/storage"
)

// A staged part is two files: its rows as JSON Lines, and what they tell of the schema.
const (
	stagedSuffix = ".staged"
	rowsSuffix   = stagedSuffix + ".jsonl"
	typesSuffix  = stagedSuffix + ".types"
)

type stagedFormat struct{ namesOnly bool }

func (f stagedFormat) Create(ctx context.Context, part output.Part) (output.Writer[*row.Row, struct{}], error) {
	types := part.Folder + "/" + part.Name + typesSuffix
	part.Name, part.Codec = part.Name+stagedSuffix, ""
	rows, err := jsonl.Rows[*row.Row]{}.Create(ctx, part)
	if err != nil {
		return nil, err
	}
	save := func(summary []byte) error { return storage.WriteFile(ctx, part.Storage, types, summary) }
	return &stagedWriter{rows, row.Inference{NamesOnly: f.namesOnly}, save}, nil
}

type stagedWriter struct {
	rows  output.Writer[*row.Row, struct{}]
	types row.Inference
	save  func(types []byte) error
}

func (w *stagedWriter) Write(r *row.Row, _ struct{}) error {
	if err := w.types.Add(*r); err != nil {
		return err
	}
	return w.rows.Write(r, struct{}{})
}

func (w *stagedWriter) Close() error {
	if err := w.rows.Close(); err != nil {
		return err
	}
	return w.save(w.types.Summary())
}

// rewritePlan is the second pass, in which task N rewrites the Nth staged part.
type rewritePlan struct {
	tuskless.Paths
	Target Target
}

var rewriteJob = tuskless.Define("write rows", func(p rewritePlan) (*tuskless.Job[*row.Row, struct{}], error) {
	format, err := p.Target.Format()
	if err != nil {
		return nil, err
	}
	if p.Target.Schema == "" {
		format = output.Null[*row.Row, struct{}]{}
	}
	pass := tuskless.EachRecord(func(c *tuskless.Context[*row.Row, struct{}], _ int64, r *row.Row) error {
		if p.Target.Schema == "" {
			return fmt.Errorf("no row has a field, so none can be written as %s", p.Target.To)
		}
		c.Emit(r, struct{}{})
		return nil
	})
	return &tuskless.Job[*row.Row, struct{}]{
		Input:    tuskless.Map(p.Inputs, jsonl.Rows[*row.Row]{}.Select(nil), pass),
		Output:   tuskless.Write(format, p.Output),
		Reducers: tuskless.MapOnly, KeepSplits: true,
	}, nil
})

// rewrite runs the second pass on the output of the first. Its counters leave the
// sums over both passes as they would be after one.
func (t Target) rewrite(ctx context.Context, first tuskless.Result, folder string, options tuskless.Options) (tuskless.Result, error) {
	parts, others, err := listStaged(ctx, options.Storage, first.Output)
	if err != nil {
		return tuskless.Result{}, err
	}
	if t.Schema, err = joinTypes(ctx, options.Storage, parts); err != nil {
		return tuskless.Result{}, err
	}
	t.Staged = false
	p := rewritePlan{tuskless.Paths{Output: folder}, t}
	for _, part := range parts {
		p.Inputs = append(p.Inputs, input.Literal(storage.URI(part+rowsSuffix)))
	}
	if parts == nil {
		p.Inputs = []string{input.Literal(storage.URI(first.Output))}
	}
	if t.Schema == "" && options.Watch != nil {
		options.Watch(progress.Warning{Text: "no part files are written, since there are no rows to take a schema from: --schema gives one"})
	}
	maps.Copy(others, options.Attach)
	options.Attach, options.Input = others, input.Settings{MinSplit: math.MaxInt64 / 2}
	// These were for the user's own code and input. A sample's marker is among the others.
	options.Sample, options.FindBadRecord, options.SkipBadRecords, options.Map = 0, false, false, run.StageOptions{}
	result, err := rewriteJob.Run(ctx, p, options)
	result.Counters = progress.Counters{progress.BytesWritten: result.Counters[progress.BytesWritten] - first.Counters[progress.BytesWritten]}
	return result, err
}

// listStaged returns the staged parts in order, without their suffixes, and the other
// files that the first pass made, by their names in its output.
func listStaged(ctx context.Context, fsys storage.FS, folder string) (parts []string, others map[string]string, _ error) {
	others = map[string]string{}
	for folders := []string{folder}; len(folders) > 0; folders = folders[1:] {
		entries, err := fsys.List(ctx, folders[0])
		if err != nil {
			return nil, nil, err
		}
		for _, entry := range entries {
			switch name := strings.TrimPrefix(entry.Path, folder+"/"); {
			case name == outdir.SuccessName, name == outdir.ManifestName, name == badrecord.LogFolder: // the chain has its own
			case entry.Mode.IsDir():
				folders = append(folders, entry.Path)
			case strings.HasSuffix(name, typesSuffix):
				parts = append(parts, strings.TrimSuffix(entry.Path, typesSuffix))
			case !strings.HasSuffix(name, rowsSuffix):
				others[name] = entry.Path
			}
		}
	}
	slices.SortFunc(parts, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	return parts, others, nil
}

func joinTypes(ctx context.Context, fsys storage.FS, parts []string) (string, error) {
	var all row.Inference
	for _, part := range parts {
		summary, err := storage.ReadFile(ctx, fsys, part+typesSuffix)
		if err != nil {
			return "", err
		}
		if err := all.Merge(path.Base(part), summary); err != nil {
			return "", err
		}
	}
	return all.Schema().String(), nil
}
