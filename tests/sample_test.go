package tests

import (
	"strings"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/input"
	"example.com/tuskless/progress"
)

func TestSampleIsTheFirstRecords(t *testing.T) {
	lines := []string{"a\t\n", "b\t\n", "c\t\n", "d\t\n", "e\t\n"}
	for sample := 1; sample <= 6; sample++ {
		for _, split := range []int64{1, 3, 100} {
			for _, reducers := range []int{tuskless.MapOnly, 1, 2} {
				fsys, job := memoryWith(t, "/in/1", "a\nb\n", "/in/2", "", "/in/3", "c\nd\ne\n"), linesJob(emitPair)
				job.TotalOrder = reducers > 1
				result, err := run(t, job, tuskless.Options{Storage: fsys, Sample: int64(sample), Reducers: reducers, Input: input.Settings{MaxSplit: split}})
				must(t, err)
				want := lines[:min(sample, len(lines))]
				if got := strings.Join(parts(t, fsys, "/out"), ""); got != strings.Join(want, "") || result.Counters[progress.MapInputRecords] != int64(len(want)) {
					t.Errorf("a sample of %d, splits of %d, %d reducers: got %q", sample, split, reducers, got)
				}
			}
		}
	}
}

func TestSampleReplacesOnlyASample(t *testing.T) {
	for _, driver := range []tuskless.Driver{countWords.Run, topWords} {
		fsys := memoryWith(t, "/in", "a b c\nd\ne\n")
		try := func(sample int64, words int) error {
			_, err := driver(t.Context(), inOut, tuskless.Options{Storage: fsys, Sample: sample, Overwrite: true})
			if got := parts(t, fsys, "/out")[0]; strings.Count(got, "\n") != words {
				t.Errorf("after a sample of %d the output is %q, want %d words", sample, got, words)
			}
			return err
		}
		must(t, try(1, 3))
		must(t, try(2, 4))
		must(t, try(0, 5))
		wantEntries(t, fsys, "/out", "_SUCCESS part-00000")
		wantError(t, try(1, 5), "a sample replaces only a sample")
	}
}

func TestSampleSparesAnOutputThatAppearsMeanwhile(t *testing.T) {
	fsys := memoryWith(t, "/in", "a\n")
	options := tuskless.Options{Storage: fsys, Sample: 1, Overwrite: true}
	_, err := run(t, linesJob(emitPair), options)
	must(t, err)
	_, err = run(t, linesJob(func(*textContext, string) error {
		_, err := run(t, linesJob(emitPair), tuskless.Options{Storage: fsys, Overwrite: true})
		return err
	}), options)
	wantError(t, err, "a sample replaces only a sample")
}

func TestSampleLeavesTheCacheAlone(t *testing.T) {
	c := newCached(t, 1)
	c.want(0, 2)
	before := tree(t, c.fsys, "/cache")
	c.options.Sample, c.options.Settings, c.paths.Output = 1, map[string]string{"a": "b"}, "/sample"
	c.run()
	if c.wantWarnings("this is a sample: the input is read only up to record 1"); tree(t, c.fsys, "/cache") != before {
		t.Error("the cache has changed")
	}
}

func TestNegativeSampleIsRefused(t *testing.T) {
	fsys := memoryWith(t, "/in", "a\n")
	_, err := topWords(t.Context(), inOut, tuskless.Options{Storage: fsys, Sample: -1})
	wantError(t, err, "a sample of -1 records")
	wantEntries(t, fsys, "/", "in")
}
