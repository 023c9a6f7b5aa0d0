package exact_test

import (
	"context"
	"fmt"
	"log"
	"strconv"
	"strings"

	"example.com/tuskless"
	"example.com/tuskless/exact"
	"example.com/tuskless/input"
	"example.com/tuskless/output"
	"example.com/tuskless/storage"
)

func ExampleSum() {
	var rounded float64
	var total exact.Sum
	for _, x := range []float64{1e100, 1, -1e100} {
		rounded += x
		total = total.Plus(exact.Of(x))
	}
	fmt.Println(rounded, total.Float64())
	// Output: 0 1
}

// A job that totals the amounts of each account.
func Example() {
	amounts := func(c *tuskless.Context[string, exact.Sum], _ int64, line []byte) error {
		account, amount, _ := strings.Cut(string(line), " ")
		x, err := strconv.ParseFloat(amount, 64)
		if err != nil {
			return err
		}
		c.Emit(account, exact.Of(x))
		return nil
	}
	totals := tuskless.Define("totals", func(p tuskless.Paths) (*tuskless.Job[string, exact.Sum], error) {
		return &tuskless.Job[string, exact.Sum]{
			Input:  tuskless.Map(p.Inputs, input.Text{}, tuskless.EachRecord(amounts)),
			Fold:   exact.Sum.Plus,
			Output: tuskless.Write(output.Text[string, exact.Sum]{}, p.Output),
		}, nil
	})

	ctx, files := context.Background(), storage.NewMemory()
	if err := storage.WriteFile(ctx, files, "/in", []byte("a 0.1\nb 1e100\na 0.2\nb 2e7\na 0.3\nb -1e100\n")); err != nil {
		log.Fatal(err)
	}
	if _, err := totals.Run(ctx, tuskless.Paths{Inputs: []string{"/in"}, Output: "/out"}, tuskless.Options{Storage: files}); err != nil {
		log.Fatal(err)
	}
	text, err := storage.ReadFile(ctx, files, "/out/part-00000")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", text)
	// Output:
	// a	0.6
	// b	2.0E7
}
