package jobs

import (
	"bytes"
	"context"
	"iter"

	"example.com/tuskless"
	"example.com/tuskless/input"
	"example.com/tuskless/output"
)

// Sort writes the lines unchanged, ordered by their bytes before the first tab.
// Lines that tie stay in input order. The part files in name order are one
// sorted whole.
func Sort(ctx context.Context, paths tuskless.Paths, options tuskless.Options) (tuskless.Result, error) {
	return sortLines.Run(ctx, paths, options)
}

var sortLines = tuskless.Define("sort", func(paths tuskless.Paths) (*tuskless.Job[[]byte, []byte], error) {
	return &tuskless.Job[[]byte, []byte]{
		Input:           tuskless.Map(paths.Inputs, input.Text{}, cutAtTab),
		StatelessMapper: true,
		TotalOrder:      true,
		Output:          tuskless.Write(output.Lines[[]byte, []byte](rejoin), paths.Output),
	}, nil
})

// cutAtTab leaves the tab in the value, so that a line without one gains none.
func cutAtTab(c *tuskless.Context[[]byte, []byte], lines iter.Seq2[int64, []byte]) error {
	for _, line := range lines {
		tab := bytes.IndexByte(line, '\t')
		if tab < 0 {
			tab = len(line)
		}
		c.Emit(line[:tab], line[tab:])
	}
	return nil
}

func rejoin(dst, key, rest []byte) []byte { return append(append(dst, key...), rest...) }
