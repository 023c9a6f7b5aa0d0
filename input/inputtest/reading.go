package inputtest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"example.com/tuskless/input"
)

const (
	folder = "/in"
	// uncut is a split size that no sample reaches.
	uncut = 1 << 50
	// maxRecords in one split stop a reader that never ends.
	maxRecords = 1 << 20
)

// A tester plans and reads one sample.
type tester[K, V any] struct {
	ctx            context.Context
	format         input.Format[K, V]
	sample         Sample
	store          *store
	total, largest int64   // sizes of the sample's files
	want           []found // by the sequential read
}

// A found is a record and the file that its position names.
type found struct {
	Record
	Path string
}

func (t *tester[K, V]) env(splitSize int64) input.Env {
	env := t.sample.Env
	env.Storage = t.store
	env.MinSplit, env.MaxSplit, env.BlockSize, env.Maps = 0, splitSize, uncut, 0
	return env
}

func (t *tester[K, V]) plan(path string, splitSize int64) ([]input.Split, error) {
	return t.format.Splits(t.ctx, t.env(splitSize), []string{path})
}

func (t *tester[K, V]) readAt(path string, splitSize int64) ([]found, error) {
	splits, err := t.plan(path, splitSize)
	if err != nil {
		return nil, err
	}
	return t.read(splits)
}

func (t *tester[K, V]) read(splits []input.Split) (records []found, err error) {
	for _, split := range splits {
		c, err := t.open(split)
		if err != nil {
			return nil, err
		}
		for c.advance() {
			c.cloneRecord()
		}
		if err := c.close(); err != nil {
			return nil, err
		}
		records = append(records, c.records...)
	}
	return records, nil
}

func (t *tester[K, V]) expect(splits []input.Split, want []found) error {
	got, err := t.read(splits)
	if err != nil {
		return err
	}
	return compare(got, want)
}

// compare describes the first difference.
func compare[T Record | found](got, want []T) error {
	for i := range max(len(got), len(want)) {
		switch {
		case i == len(got):
			return fmt.Errorf("got %d records, want %d: %.80q is missing", len(got), len(want), want[i])
		case i == len(want):
			return fmt.Errorf("got %d records, want %d: %.80q is extra", len(got), len(want), got[i])
		case got[i] != want[i]:
			return fmt.Errorf("record %d of %d is %.80q, want %.80q of %d", i+1, len(got), got[i], want[i], len(want))
		}
	}
	return nil
}

// A cursor reads one split a step at a time.
type cursor[K, V any] struct {
	split   input.Split
	reader  input.Reader[K, V]
	key     K
	value   V
	records []found
	err     error
}

func (t *tester[K, V]) open(split input.Split) (*cursor[K, V], error) {
	reader, err := t.format.Open(t.ctx, t.env(uncut), split)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", split, err)
	}
	return &cursor[K, V]{split: split, reader: reader}, nil
}

// advance reports whether there is another record.
func (c *cursor[K, V]) advance() bool {
	if c.err == nil {
		c.key, c.value, c.err = c.reader.Next()
	}
	return c.err == nil
}

// cloneRecord copies the current record.
func (c *cursor[K, V]) cloneRecord() {
	path := c.reader.Position().Path
	if !holds(c.split, path) {
		c.err = fmt.Errorf("a record's position names %q, which is not a file of the split", path)
	} else if len(c.records) == maxRecords {
		c.err = fmt.Errorf("no io.EOF came after %d records", maxRecords)
	}
	c.records = append(c.records, found{Record{text(c.key), text(c.value)}, path})
}

func (c *cursor[K, V]) close() error {
	err := c.err
	if err == io.EOF {
		err = nil
		if _, _, again := c.reader.Next(); again != io.EOF {
			err = errors.New("a call of Next after io.EOF did not return io.EOF")
		}
	}
	if err := errors.Join(err, c.reader.Close()); err != nil {
		return fmt.Errorf("reading %s: %w", c.split, err)
	}
	return nil
}

func holds(split input.Split, path string) bool {
	return split.File.Path == path || slices.ContainsFunc(split.Rest, func(rest input.Split) bool { return holds(rest, path) })
}

func text(value any) string {
	if data, ok := value.([]byte); ok {
		return string(data)
	}
	return fmt.Sprint(value)
}
