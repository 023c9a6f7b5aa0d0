package parquet_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"example.com/tuskless"
	"example.com/tuskless/format/parquet"
	"example.com/tuskless/output"
	"example.com/tuskless/storage"
)

// Of the file's 19 fields, only the two that the struct names are fetched, and of the
// points only their names.
func ExampleRows() {
	type shape struct {
		Flag   *bool
		Points []*struct{ Name *string }
	}
	countPoints := func(c *tuskless.Context[bool, int], _ int64, s shape) error {
		c.Emit(s.Flag != nil && *s.Flag, len(s.Points))
		return nil
	}
	job := tuskless.Define("count points", func(p tuskless.Paths) (*tuskless.Job[bool, int], error) {
		return &tuskless.Job[bool, int]{
			Input:  tuskless.Map(p.Inputs, parquet.Rows[shape]{}, tuskless.EachRecord(countPoints)),
			Fold:   func(a, b int) int { return a + b },
			Output: tuskless.Write(output.Text[bool, int]{}, p.Output),
		}, nil
	})

	ctx, files := context.Background(), storage.NewMemory()
	table, err := os.ReadFile("testdata/dictionary.parquet")
	if err != nil {
		log.Fatal(err)
	}
	if err := storage.WriteFile(ctx, files, "/in", table); err != nil {
		log.Fatal(err)
	}
	if _, err := job.Run(ctx, tuskless.Paths{Inputs: []string{"/in"}, Output: "/out"}, tuskless.Options{Storage: files}); err != nil {
		log.Fatal(err)
	}
	counts, err := storage.ReadFile(ctx, files, "/out/part-00000")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(counts))
	// Output:
	// false	126
	// true	57
}
