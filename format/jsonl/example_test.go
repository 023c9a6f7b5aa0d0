package jsonl_test

import (
	"context"
	"fmt"
	"log"

	"example.com/tuskless"
	"example.com/tuskless/format/jsonl"
	"example.com/tuskless/storage"
)

type visit struct {
	User   string `row:"user"`
	Client struct {
		OS string `row:"os"`
	} `row:"client"`
	Tags []string `row:"tags,optional"`
}

var keepTagged = tuskless.Define("tagged", func(p tuskless.Paths) (*tuskless.Job[visit, struct{}], error) {
	keep := func(c *tuskless.Context[visit, struct{}], _ int64, v visit) error {
		if len(v.Tags) > 0 {
			c.Emit(v, struct{}{})
		}
		return nil
	}
	return &tuskless.Job[visit, struct{}]{
		Input:  tuskless.Map(p.Inputs, jsonl.Rows[visit]{}, tuskless.EachRecord(keep)),
		Output: tuskless.Write(jsonl.Rows[visit]{}, p.Output),
	}, nil
})

func ExampleRows() {
	const visits = `{"user": "ann", "client": {"os": "linux", "width": 80}, "tags": ["new"], "id": 1}
{"user": "bob", "client": {"os": "mac"}, "id": 2}`
	ctx, fsys := context.Background(), storage.NewMemory()
	if err := storage.WriteFile(ctx, fsys, "/visits.jsonl", []byte(visits)); err != nil {
		log.Fatal(err)
	}
	paths := tuskless.Paths{Inputs: []string{"/visits.jsonl"}, Output: "/out"}
	if _, err := keepTagged.Run(ctx, paths, tuskless.Options{Storage: fsys, Reducers: tuskless.MapOnly}); err != nil {
		log.Fatal(err)
	}
	written, err := storage.ReadFile(ctx, fsys, "/out/part-00000.jsonl")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", written)
	// Output: {"user":"ann","client":{"os":"linux"},"tags":["new"]}
}
