package csv

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"example.com/tuskless/format/row"
	"example.com/tuskless/input"
)

// doubts returns warnings for a file that is valid CSV, but may not mean what it says.
// s must be at the first row, and stays there.
func (o options) doubts(in *input.Stream, s *scanner, h header) (warnings []string) {
	if o.header == nil && len(h.typed) > 0 {
		if slices.ContainsFunc(h.typed, func(name string) bool { return name != strings.TrimSpace(name) }) {
			warnings = append(warnings, "the header has spaces around a name, and such spaces stay in names and cells")
		}
		if slices.Contains(h.typed[1:], "") {
			warnings = append(warnings, "a column has no name, as when lines end with the delimiter (--fields leaves it out) "+
				"or the header has two lines (--skip-lines passes over one)")
		}
		if isNumber(h.typed[0]) || slices.ContainsFunc(h.typed, func(name string) bool { return strings.Contains(name, ".") && isNumber(name) }) {
			warnings = append(warnings, "the first line is read as the header, but has numbers (if it is a row, name the columns with --header)")
		}
	}
	tail := tailOf(in, s)
	if bytes.HasSuffix(tail, make([]byte, 4)) {
		warnings = append(warnings, "the file ends with zero bytes, as a crash or an unfinished copy leaves")
	}
	switch first, rest, found := bytes.Cut(lastLine(tail), []byte{h.delimiter}); {
	case !found:
	case len(first) == 0 && len(bytes.Trim(rest, string(h.delimiter))) == 0:
		warnings = append(warnings, "the last line has only delimiters, and each such line is read as a row of empty cells")
	case slices.Contains([]string{"total", "totals", "grand total"}, strings.ToLower(string(bytes.Trim(first, `": `)))):
		warnings = append(warnings, "the last line looks like a total, and is read as a row like the others")
	}
	return warnings
}

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil && strings.ContainsAny(text, "0123456789")
}

// tailOf returns the end of a file's rows, if that is cheap to get.
func tailOf(in *input.Stream, s *scanner) []byte {
	const tailSize = 4 << 10
	size := in.Split.File.Size
	if s.err == io.EOF || !in.Compressed() && s.base+int64(len(s.text)) == size {
		return bytes.TrimSuffix(s.text[max(s.pos, len(s.text)-tailSize):], []byte("\n")) // which the scanner may have added
	}
	tail := make([]byte, min(tailSize, size))
	if _, err := in.ReadAt(tail, size-int64(len(tail))); err != nil {
		return nil // it is compressed, or the task that reads it will fail
	}
	return tail
}

// lastLine passes over blank lines. It drops zeros, which is enough for the ASCII in UTF-16.
func lastLine(tail []byte) []byte {
	tail = bytes.TrimRight(bytes.ReplaceAll(tail, []byte{0}, nil), "\r\n")
	return tail[bytes.LastIndexAny(tail, "\r\n")+1:]
}

// A plannedFormat reads the selected fields, and warns if its files do not all have the
// same of them. A name that one file spells in its own way would be null there, unseen.
type plannedFormat struct {
	options options
	fields  row.Selection
}

// columns are the selected names of a file, sorted.
type columns struct {
	names []string
	path  string
}

func (f plannedFormat) Splits(ctx context.Context, env input.Env, paths []string) ([]input.Split, error) {
	var mu sync.Mutex
	var ends []columns // the least and the greatest, which do not depend on the order of planning
	plan := func(in *input.Stream) (input.FilePlan, error) {
		plan, h, err := f.options.plan(in)
		if len(h.names) > 0 {
			names := slices.DeleteFunc(slices.Sorted(slices.Values(h.names)), func(name string) bool {
				_, selected := f.fields.Field(name)
				return !selected
			})
			mu.Lock()
			defer mu.Unlock()
			ends = append(ends, columns{names, in.Split.File.Path})
			slices.SortFunc(ends, func(a, b columns) int { return cmp.Or(slices.Compare(a.names, b.names), cmp.Compare(a.path, b.path)) })
			ends = []columns{ends[0], ends[len(ends)-1]}
		}
		return plan, err
	}
	splits, err := input.FileFormat[int64, *row.Row]{Splittable: input.Always, Plan: plan}.Splits(ctx, env, paths)
	if err == nil && ends != nil && env.Warn != nil {
		if warning := cmp.Or(ends[0].beyond(ends[1]), ends[1].beyond(ends[0])); warning != "" {
			env.Warn(warning)
		}
	}
	return splits, err
}

// beyond tells of a column that c has and other lacks, if there is one.
func (c columns) beyond(other columns) string {
	for _, name := range c.names {
		if _, found := slices.BinarySearch(other.names, name); !found {
			return fmt.Sprintf("the headers differ: %.100q is in %s, but not in %s", name, c.path, other.path)
		}
	}
	return ""
}
