package tests

import (
	"bytes"
	"errors"
	"iter"
	"strings"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/input"
	"example.com/tuskless/progress"
)

// pickyJob has a reader that refuses lines that start with "?", and a mapper that
// dies of those that start with "bad". It counts the mapper's runs.
func pickyJob(runs *int) *textJob {
	format := input.FileFormat[int64, string]{Text: true, Read: func(in *input.Stream) func() (int64, string, error) {
		return func() (int64, string, error) {
			offset, line, err := in.Lines().Next()
			if bytes.HasPrefix(line, []byte("?")) {
				err = &input.BadRecordError{Text: bytes.Clone(line), Err: errors.New("unreadable")}
			}
			return offset, string(line), err
		}
	}}
	job := linesJob(nil)
	job.Input = tuskless.Map([]string{"/in"}, format, func(c *textContext, records iter.Seq2[int64, string]) error {
		*runs++
		for _, line := range records {
			if err := refuseBad(c, []string{line}); err != nil {
				return err
			}
		}
		return nil
	})
	return job
}

func TestUnreadableRecordIsShown(t *testing.T) {
	options := tuskless.Options{Storage: memoryWith(t, "/in", "a\n?b\nc\n")}
	_, err := run(t, pickyJob(new(int)), options)
	wantError(t, err, "/in at offset 2: unreadable", "--find-bad-record", "skip.maxrecords")
	options.FindBadRecord = true
	_, err = run(t, pickyJob(new(int)), options)
	wantError(t, err, "/in at offset 2: unreadable", `the bad record is "?b"`)
}

func TestUnreadableRecordsAreSkipped(t *testing.T) {
	for text, bad := range map[string]string{
		"?1\na\n?2\n?3\nb\n?4":       "?1\n?2\n?3\n?4\n",
		"a\n?1\nbad\n?2\nb\n":        "?1\nbad\n?2\n",
		"bad1\n?1\na\nbad2\nb\n?2\n": "bad1\n?1\nbad2\n?2\n",
	} {
		fsys, runs := memoryWith(t, "/in", text), 0
		result, err := run(t, pickyJob(&runs), tuskless.Options{Storage: fsys, SkipBadRecords: true, Reducers: 1})
		must(t, err)
		got, saved := strings.Join(parts(t, fsys, "/out"), ""), read(t, fsys, "/out/_logs/skip/part-m-00000")
		if got != "a\t\nb\t\n" || saved != bad || result.Counters[progress.MapSkippedRecords] != int64(strings.Count(bad, "\n")) {
			t.Errorf("%q: the output is %q, the saved records are %q and the counters %v", text, got, saved, result.Counters)
		}
		if !strings.Contains(text, "bad") && runs != 2 {
			t.Errorf("%q: the mapper ran %d times", text, runs)
		}
	}
	_, err := run(t, pickyJob(new(int)), tuskless.Options{Storage: memoryWith(t, "/in", strings.Repeat("?\n", 1001)), SkipBadRecords: true})
	wantError(t, err, "more than the limit of 1000 bad records", "unreadable")
}
