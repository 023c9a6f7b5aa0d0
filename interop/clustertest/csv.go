package clustertest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/tuskless/progress"
)

// SameCSV wants the local bytes from a CSV file that is cut in three. The first cut is so
// deep in a quoted cell, whose lines look like rows, that its split guesses wrong.
func (c *Cluster) SameCSV(t *testing.T) {
	const rows = 10_000
	text := fmt.Appendf(nil, "id,note\n0,\"%s\"\n", strings.Repeat("7,not a row\n", 15_000))
	for id := 1; id < rows; id++ {
		text = fmt.Appendf(text, "%d,a real row\n", id)
	}
	check(t, os.WriteFile(filepath.Join(c.dir, "in", "notes.csv"), text, 0o666))
	c.fs(t, "-put", "in/notes.csv", c.Root+"/in")

	got := c.compare(t, "csv", job{command: "tuskless streaming", args: func(in, out string) []string {
		return []string{"-input", in + "/notes.csv", "-inputformat", "csv", "--fields", "id,note", "-output", out, "-mapper", "cat", "-reducer", "cat"}
	}})
	if !strings.Contains(got.said, "the input is read again") {
		t.Errorf("no wrong guess was mended:\n%s", got.said)
	}
	name := progress.MapInputRecords
	if n := got.Counters[strings.TrimSpace(name.Group)][name.Counter]; n != rows {
		t.Errorf("the job read %d rows, want %d", n, rows)
	}
}
