package aggregate

import (
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/input"
	"example.com/tuskless/output"
	"example.com/tuskless/progress"
)

var keyValueJob = tuskless.Define("aggregate", func(paths tuskless.Paths) (*tuskless.Job[[]byte, Partial], error) {
	return &tuskless.Job[[]byte, Partial]{
		Input: tuskless.Map(paths.Inputs, input.KeyValue{}, func(c *Context, records iter.Seq2[[]byte, []byte]) error {
			emit, finish := Open(c)
			defer finish()
			for key, value := range records {
				if err := emit(key, value); err != nil {
					return err
				}
			}
			return nil
		}),
		Fold: Fold, GroupKey: GroupKey,
		Output: tuskless.Reduce(Reduce, output.Text[[]byte, []byte]{}, paths.Output),
	}, nil
})

func TestCountersDescribeThePrintedRecords(t *testing.T) {
	dir := t.TempDir()
	in := filepath.Join(dir, "in")
	text := "LongValueSum:a\t10\nLongValueSum:a\t1\nUniqValueCount:a\tx\nUniqValueCount:a\t" + strings.Repeat("y", 300) + "\n"
	longest := "LongValueSum:" + strings.Repeat("k", 127-len("LongValueSum:")) // whose length takes one byte
	text += longest + "\t7\n" + longest + "k\t7\n"
	if err := os.WriteFile(in, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	result, err := keyValueJob.Run(t.Context(), tuskless.Paths{Inputs: []string{in}, Output: filepath.Join(dir, "out")}, tuskless.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[progress.Name]int{
		progress.MapOutputRecords:    6,
		progress.MapOutputBytes:      len(text) + 3, // a length in place of each tab and line end, one of 3 bytes and one of 2
		progress.ReduceInputGroups:   4,
		progress.ReduceOutputRecords: 4,
	} {
		if got := result.Counters[name]; got != int64(want) {
			t.Errorf("%s is %d, want %d", name.Counter, got, want)
		}
	}
}
