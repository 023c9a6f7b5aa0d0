package jobs

import (
	"context"
	"iter"
	"regexp"
	"sync"

	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/flow/agg"
	"example.com/tuskless/input"
	"example.com/tuskless/internal/regex"
)

// Grep returns a driver that writes one file with a line for each text that
// pattern matches: its count, a tab and the text. The most frequent come first,
// and ties are in byte order. Empty matches do not count.
//
// The error is that of [regexp.Compile].
func Grep(pattern string) (tuskless.Driver, error) {
	if _, err := regexp.Compile(pattern); err != nil {
		return nil, err
	}
	return func(ctx context.Context, paths tuskless.Paths, options tuskless.Options) (tuskless.Result, error) {
		options.Reducers = 0 // one file, however many the site's settings ask for
		return grep.Run(ctx, search{paths, pattern}, options)
	}, nil
}

type search struct {
	tuskless.Paths
	Pattern string
}

var grep = flow.Define("grep", func(p *flow.Pipeline, s search) error {
	pattern, err := regex.Compile(s.Pattern)
	if err != nil {
		return err
	}
	matchers := sync.Pool{New: func() any { return pattern.NewMatcher() }}
	blocks := flow.ReadBorrowed(p, s.Inputs, input.TextBlocks{})
	matches := flow.Process(blocks, func(_ *tuskless.Task, blocks iter.Seq[input.Block], emit func(flow.Pair[[]byte, struct{}])) error {
		matcher, _ := matchers.Get().(*regex.Matcher)
		defer matchers.Put(matcher)
		found := func(text []byte) { emit(flow.Pair[[]byte, struct{}]{Key: text}) }
		for block := range blocks {
			if block.Lines > 1 {
				matcher.EachInLines(block.Text, found)
			} else {
				matcher.Each(block.Text, found)
			}
		}
		return nil
	})
	type count = flow.Pair[[]byte, int64]
	counts := flow.Combine(matches, agg.Count[struct{}]())
	ranked := flow.SortBy(counts, func(c count) flow.Desc[int64] { return flow.Desc[int64]{Value: c.Value} })
	return flow.WriteText(flow.Map(ranked, func(c count) flow.Pair[int64, []byte] {
		return flow.Pair[int64, []byte]{Key: c.Value, Value: c.Key}
	}), s.Output)
})
