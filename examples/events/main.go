// Events adds up the bytes sent to each user, from JSON Lines. Only the struct's two
// fields are decoded.
//
//	events INPUT… DIR
package main

import (
	"example.com/tuskless"
	"example.com/tuskless/format/jsonl"
	"example.com/tuskless/output"
	"example.com/tuskless/program"
)

type event struct {
	User  []byte `row:"user"` // borrowed from the line; a string would be a copy
	Bytes int64  `row:"bytes"`
}

var job = tuskless.Define("events", func(p tuskless.Paths) (*tuskless.Job[[]byte, int64], error) {
	return &tuskless.Job[[]byte, int64]{
		Input:  tuskless.Map(p.Inputs, jsonl.Rows[event]{}, tuskless.EachRecord(userAndBytes)),
		Fold:   func(a, b int64) int64 { return a + b },
		Output: tuskless.Write(output.Text[[]byte, int64]{}, p.Output),
	}, nil
})

func userAndBytes(c *tuskless.Context[[]byte, int64], _ int64, e event) error {
	c.Emit(e.User, e.Bytes)
	return nil
}

func main() { program.Main(job.Run) }
