// Package standard puts the formats of the tuskless command in the catalog.
package standard

import (
	"bytes"
	"cmp"
	"context"
	"fmt"

	"golang.org/x/text/encoding/htmlindex"

	"example.com/tuskless/format/avro"
	"example.com/tuskless/format/catalog"
	"example.com/tuskless/format/csv"
	"example.com/tuskless/format/jsonl"
	"example.com/tuskless/format/parquet"
	"example.com/tuskless/format/row"
	"example.com/tuskless/format/warc"
	"example.com/tuskless/input"
	"example.com/tuskless/output"
)

type rowOutput = output.Format[*row.Row, struct{}]

// Register adds csv, tsv, jsonl, parquet, avro and warc. See [catalog.Register].
func Register() {
	catalog.Register(delimited("csv", 0))
	catalog.Register(delimited("tsv", '\t'))
	catalog.Register(catalog.Format{
		Name: "jsonl", Suffixes: []string{".jsonl", ".ndjson"}, Lines: jsonl.Lines{},
		Source: func(o catalog.Options) (row.Source, error) {
			return jsonl.Rows[*row.Row]{ForInference: o.ForInference}, nil
		},
		Output: func(schema row.Schema) rowOutput { return jsonl.Rows[*row.Row]{Columns: schema} },
	})
	catalog.Register(catalog.Format{
		// The byte after the letters starts a page header or the footer.
		Name: "parquet", Suffixes: []string{".parquet"}, Signature: startsWith("PAR1\x15"), Binary: true,
		Source: fixed(parquet.Rows[*row.Row]{}), NeedsSchema: true,
		Output: func(schema row.Schema) rowOutput { return parquet.Rows[*row.Row]{Columns: schema} },
	})
	catalog.Register(catalog.Format{
		Name: "avro", Suffixes: []string{".avro"}, Signature: startsWith("Obj\x01"), Binary: true,
		Source: fixed(avro.Rows[*row.Row]{}),
	})
	catalog.Register(catalog.Format{
		Name: "warc", Suffixes: []string{".warc", ".wet", ".wat"}, Signature: startsWith("WARC/1."),
		Source: fixed(warc.Rows[*row.Row]{}),
	})
}

func fixed(source row.Source) func(catalog.Options) (row.Source, error) {
	return func(catalog.Options) (row.Source, error) { return source, nil }
}

func startsWith(mark string) func([]byte) bool {
	return func(head []byte) bool { return bytes.HasPrefix(head, []byte(mark)) }
}

// delimited returns CSV with a default delimiter, or with none if that is zero.
func delimited(name string, delimiter rune) catalog.Format {
	reader := func(o catalog.Options) (rows csv.Rows[*row.Row], err error) {
		rows = csv.Rows[*row.Row]{Header: o.Header, SkipLines: o.SkipLines, Delimiter: cmp.Or(o.Delimiter, delimiter)}
		switch o.Quotes {
		case "yes":
			rows.Quotes = csv.QuotesYes
		case "no":
			rows.Quotes = csv.QuotesNo
		}
		if o.Encoding != "" {
			if rows.Encoding, err = htmlindex.Get(o.Encoding); err != nil {
				return rows, fmt.Errorf("--encoding: %q is unknown; use a name such as windows-1252, shift_jis or utf-16le", o.Encoding)
			}
		}
		return rows, nil
	}
	return catalog.Format{
		Name: name, Suffixes: []string{"." + name}, NeedsSchema: true,
		Source: func(o catalog.Options) (row.Source, error) { return reader(o) },
		Table: func(ctx context.Context, env input.Env, split input.Split, o catalog.Options) (catalog.Table, error) {
			rows, err := reader(o)
			if err != nil {
				return nil, err
			}
			return rows.AppenderFor(ctx, env, split)
		},
		Output: func(schema row.Schema) rowOutput { return csv.Rows[*row.Row]{Columns: schema, Delimiter: delimiter} },
	}
}
