// Corpus makes a corpus of Common Crawl's WET files. It keeps the pages that look like
// prose, removes near duplicates, and writes the rest as Parquet.
//
//	corpus WET… DIR
package main

import (
	"strings"

	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/format/catalog"
	"example.com/tuskless/format/parquet"
	"example.com/tuskless/format/standard"
	"example.com/tuskless/format/warc"
	"example.com/tuskless/jobs"
	"example.com/tuskless/program"
)

type record struct {
	Type string `row:"type"`
	URI  string `row:"uri,optional"`  // a file's first record has none
	Body string `row:"body,optional"` // empty unless it is UTF-8
}

type page struct {
	URL  string `row:"url"`
	Text string `row:"text"`
}

var clean = flow.Define("clean", func(p *flow.Pipeline, paths tuskless.Paths) error {
	pages := flow.FlatMap(flow.Read(p, paths.Inputs, warc.Rows[record]{}), keepProse)
	return flow.Write(pages, paths.Output, parquet.Rows[page]{})
})

// keepProse drops the lines that end no sentence, such as menus, and then the pages with little left.
func keepProse(r record, emit func(page)) error {
	const fewestWords = 20
	var prose []string
	for line := range strings.Lines(r.Body) {
		if line = strings.TrimSpace(line); strings.TrimRight(line, ".!?") != line {
			prose = append(prose, line)
		}
	}
	if text := strings.Join(prose, "\n"); r.Type == "conversion" && len(strings.Fields(text)) >= fewestWords {
		emit(page{r.URI, text})
	}
	return nil
}

func main() {
	standard.Register() // the formats that Dedup knows
	dedup := jobs.Dedup(catalog.Options{}, jobs.Sameness{By: []string{"text"}, Near: 0.8})
	program.Main(tuskless.Chain(clean.Run, dedup))
}
