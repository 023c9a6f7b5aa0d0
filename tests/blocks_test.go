package tests

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/input"
	"example.com/tuskless/output"
	"example.com/tuskless/progress"
)

func TestBlocksAreCountedSampledAndSkippedByLine(t *testing.T) {
	for _, test := range []struct {
		text    string
		options tuskless.Options
		want    string
	}{
		{"a\nb\nc\nd\ne\n", tuskless.Options{}, "abcde"},
		{"a\nb\nc\nd\ne\n", tuskless.Options{Sample: 3}, "abc"},
		{"a\nb\n!\nd\ne\n", tuskless.Options{SkipBadRecords: true}, "abde"},
	} {
		fsys := memoryWith(t, "/in", test.text)
		test.options.Storage = fsys
		result, err := run(t, &textJob{
			Input: tuskless.Map([]string{"/in"}, input.TextBlocks{}, tuskless.EachRecord(func(c *textContext, _ int64, block input.Block) error {
				if bytes.ContainsRune(block.Text, '!') {
					return errors.New("bad line")
				}
				c.Emit("", strings.ReplaceAll(string(block.Text), "\n", ""))
				return nil
			})),
			Fold:   func(a, b string) string { return a + b },
			Output: tuskless.Write(output.Text[string, string]{}, "/out"),
		}, test.options)
		must(t, err)
		wantOutput(t, fsys, "\t"+test.want+"\n")
		if got := result.Counters[progress.MapInputRecords]; got != int64(len(test.want)) {
			t.Errorf("%q: %d records were counted", test.want, got)
		}
	}
}
