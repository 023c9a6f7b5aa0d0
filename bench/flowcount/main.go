// Command flowcount is examples/wordcount as a pipeline, to show what that costs.
package main

import (
	"strings"

	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/flow/agg"
	"example.com/tuskless/program"
)

var wordCount = flow.Define("wordcount", func(p *flow.Pipeline, paths tuskless.Paths) error {
	words := flow.FlatMap(flow.ReadText(p, paths.Inputs), func(line string, emit func(flow.Pair[string, int])) error {
		for word := range strings.FieldsSeq(line) {
			emit(flow.Pair[string, int]{Key: word, Value: 1})
		}
		return nil
	})
	return flow.WriteText(flow.Combine(words, agg.Sum[int]()), paths.Output)
})

func main() { program.Main(wordCount.Run) }
