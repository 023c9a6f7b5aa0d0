// Package inputtest checks that an [input.Format] keeps the promise of formats:
// whatever the cuts, each record is read exactly once.
package inputtest

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"example.com/tuskless/input"
	"example.com/tuskless/storage"
)

// A Sample is valid input for a format.
type Sample struct {
	// Files holds contents by name. They are put in the folder /in of a file
	// system in memory, and are read in name order.
	Files map[string]string
	// Env is given to the format, with its Storage and split sizes replaced.
	Env input.Env
	// Want, unless nil, holds the records of all the files.
	Want []Record
	// FullReads leaves out the check with short reads. Set it for a format that
	// calls ReadAt on [input.Env.Storage] itself, and so may count on full ones.
	FullReads bool
}

// A Record is a key and a value as text: strings and byte slices as they are,
// and other types as [fmt.Sprint] gives them.
type Record struct{ Key, Value string }

// TestFormat reads a sample in many ways, and describes the first in which the
// format misbehaves. The records must be those of one sequential read:
//
//   - at every split size;
//   - with a single cut at every byte, in files that the format cuts by bytes;
//   - with the files in small compressed blocks, if the format reads and cuts those;
//   - when readers may guess where they start, unless one finds a guess wrong;
//   - when readers share the starts that they have proved;
//   - when reads return only a few bytes each;
//   - after the splits have been through [gob], as on their way to a cluster;
//   - when readers are dropped half way and opened again, take turns, or run at once.
//
// Each record's position must name its file, io.EOF must be final, a failed read
// must not pass for the end, and Close must close all files.
//
// For more than 4 KiB of files or 8 KiB of records, a fixed choice of sizes and
// cuts is tried.
func TestFormat[K, V any](format input.Format[K, V], sample Sample) error {
	if len(sample.Files) == 0 {
		return errors.New("the sample has no files")
	}
	t, err := newTester(format, sample)
	if err != nil {
		return err
	}
	for _, check := range []struct {
		name string
		run  func() error
	}{
		{"one sequential read", t.sequential},
		{"readers opened again", t.reopened},
		{"split sizes", t.splitSizes},
		{"single cuts", t.singleCuts},
		{"compressed blocks", t.inBlocks},
		{"guessed starts", t.guessing},
		{"noted starts", t.noting},
		{"short reads", t.shortReads},
		{"splits sent through gob", t.throughGob},
		{"readers that take turns", t.inTurns},
		{"readers that run at once", t.atOnce},
		{"failed reads", t.failedReads},
	} {
		if err := check.run(); err != nil {
			return fmt.Errorf("%s: %w", check.name, err)
		}
		if open := t.store.open.Load(); open != 0 {
			return fmt.Errorf("%s: %d files are left open", check.name, open)
		}
	}
	return nil
}

func newTester[K, V any](format input.Format[K, V], sample Sample) (*tester[K, V], error) {
	t := &tester[K, V]{ctx: context.Background(), format: format, sample: sample, store: &store{FS: storage.NewMemory()}}
	for name, data := range sample.Files {
		if err := storage.WriteFile(t.ctx, t.store.FS, folder+"/"+name, []byte(data)); err != nil {
			return nil, err
		}
		t.total, t.largest = t.total+int64(len(data)), max(t.largest, int64(len(data)))
	}
	return t, nil
}

// guessing reads as a job first does, and goes by the same signs of a wrong guess.
func (t *tester[K, V]) guessing() error {
	defer func() { t.sample.Env.Guess = nil }()
	guessed := false
	t.sample.Env.Guess = func(func() error) { guessed = true }
	sizes := t.fewSizes()
	if t.small() {
		sizes = append(sizes, upTo(t.largest)...)
	}
	for i, size := range sizes {
		if i == len(t.fewSizes()) && !guessed {
			break
		}
		if err := t.atSizes([]int64{size}); err != nil && !errors.Is(err, input.ErrWrongCut) {
			return err
		}
	}
	return nil
}

// noting lets the readers at each size use what those at earlier sizes have proved.
func (t *tester[K, V]) noting() error {
	defer func() { t.sample.Env.Starts = nil }()
	t.sample.Env.Starts = new(input.Starts)
	sizes := t.fewSizes()
	slices.Sort(sizes)
	slices.Reverse(sizes)
	return t.atSizes(sizes)
}

func (t *tester[K, V]) sequential() (err error) {
	if t.want, err = t.readAt(folder, uncut); err != nil || t.sample.Want == nil {
		return err
	}
	got := make([]Record, len(t.want))
	for i, found := range t.want {
		got[i] = found.Record
	}
	return compare(got, t.sample.Want)
}

func (t *tester[K, V]) reopened() error {
	splits, err := t.plan(folder, uncut)
	if err != nil {
		return err
	}
	for _, split := range slices.Backward(splits) {
		c, err := t.open(split)
		if err != nil {
			return err
		}
		c.advance()
		_ = c.reader.Close() // a reader may well object to being dropped
	}
	return t.expect(splits, t.want)
}

// small reports whether the sample can be read once for each of its bytes.
func (t *tester[K, V]) small() bool {
	size := 0
	for _, record := range t.want {
		size += len(record.Key) + len(record.Value)
	}
	return t.total <= 4<<10 && size <= 8<<10
}

func (t *tester[K, V]) splitSizes() error {
	if !t.small() {
		return t.atSizes(t.fewSizes())
	}
	return t.atSizes(upTo(t.total))
}

func (t *tester[K, V]) shortReads() error {
	t.store.short = !t.sample.FullReads
	defer func() { t.store.short = false }()
	return t.atSizes(append(t.fewSizes(), uncut))
}

// fewSizes cut the largest file into 2 to 34 splits.
func (t *tester[K, V]) fewSizes() (sizes []int64) {
	for _, splits := range []int64{2, 3, 5, 13, 34} {
		sizes = append(sizes, max(t.largest/splits, 1))
	}
	return slices.Compact(sizes)
}

func (t *tester[K, V]) atSizes(sizes []int64) error {
	for _, size := range sizes {
		splits, err := t.plan(folder, size)
		if err == nil {
			err = t.expect(splits, t.want)
		}
		if err != nil {
			return fmt.Errorf("at size %d: %w", size, err)
		}
	}
	return nil
}

// singleCuts reaches the places that no split size does, near a file's end.
func (t *tester[K, V]) singleCuts() error {
	files, err := input.List(t.ctx, t.env(uncut), []string{folder})
	if err != nil {
		return err
	}
	for _, file := range files {
		size := max(file.Size/3, 1)
		splits, err := t.plan(input.Literal(file.Path), size)
		if err != nil {
			return err
		}
		others, err := t.plan(input.Literal(file.Path), size+1)
		if err != nil {
			return err
		}
		if !cutByBytes(splits, size) || len(splits[0].Data) > 0 && !cutByBytes(others, size+1) {
			continue
		}
		want := slices.DeleteFunc(slices.Clone(t.want), func(f found) bool { return f.Path != file.Path })
		for _, cut := range t.cutsOf(file.Size) {
			before, after := splits[0], splits[1]
			before.Length, after.Start, after.Length = cut, cut, file.Size-cut
			if err := t.expect([]input.Split{before, after}, want); err != nil {
				return fmt.Errorf("%s cut at %d: %w", file.Path, cut, err)
			}
		}
	}
	return nil
}

// cutByBytes reports whether a file's splits differ only as ranges of the given size.
func cutByBytes(splits []input.Split, size int64) bool {
	for i, split := range splits {
		if split.Start != int64(i)*size || !bytes.Equal(split.Data, splits[0].Data) || len(split.Rest) > 0 {
			return false
		}
	}
	return len(splits) > 1
}

func (t *tester[K, V]) cutsOf(size int64) []int64 {
	if t.small() {
		return upTo(size - 1)
	}
	cuts, random := []int64{1, size - 1}, rand.New(rand.NewPCG(1, 2))
	for range 30 {
		cuts = append(cuts, 1+random.Int64N(size-1))
	}
	return cuts
}

func upTo(last int64) (numbers []int64) {
	for n := range last {
		numbers = append(numbers, n+1)
	}
	return numbers
}

func (t *tester[K, V]) someSplits() ([]input.Split, error) {
	return t.plan(folder, max(t.largest/3, 1))
}

func (t *tester[K, V]) throughGob() error {
	splits, err := t.someSplits()
	if err != nil {
		return err
	}
	var wire bytes.Buffer
	if err := gob.NewEncoder(&wire).Encode(splits); err != nil {
		return err
	}
	var received []input.Split
	if err := gob.NewDecoder(&wire).Decode(&received); err != nil {
		return err
	}
	// A worker has made no plan, so the latest one must not matter.
	if _, err := t.plan(folder, uncut); err != nil {
		return err
	}
	return t.expect(received, t.want)
}

// inTurns looks at each record only after all the other readers have moved.
func (t *tester[K, V]) inTurns() error {
	splits, err := t.someSplits()
	if err != nil {
		return err
	}
	cursors := make([]*cursor[K, V], len(splits))
	for i, split := range splits {
		if cursors[i], err = t.open(split); err != nil {
			return err
		}
	}
	for active := slices.Clone(cursors); len(active) > 0; {
		active = slices.DeleteFunc(active, func(c *cursor[K, V]) bool { return !c.advance() })
		for _, c := range active {
			c.cloneRecord()
		}
	}
	var got []found
	for _, c := range cursors {
		got, err = append(got, c.records...), errors.Join(err, c.close())
	}
	if err != nil {
		return err
	}
	return compare(got, t.want)
}

func (t *tester[K, V]) atOnce() error {
	splits, err := t.someSplits()
	if err != nil {
		return err
	}
	faults := make([]error, 2)
	var group sync.WaitGroup
	for i := range faults {
		group.Go(func() { faults[i] = t.expect(splits, t.want) })
	}
	group.Wait()
	return errors.Join(faults...)
}

// failedReads accepts any error, or else all the records.
func (t *tester[K, V]) failedReads() error {
	splits, err := t.plan(folder, uncut)
	if err != nil {
		return err
	}
	defer func() { t.store.failing = false }()
	for _, offset := range []int64{0, t.largest / 2, t.largest - 1} {
		t.store.failing, t.store.failFrom = true, offset
		if got, err := t.read(splits); err == nil {
			if err := compare(got, t.want); err != nil {
				return fmt.Errorf("storage failed at offset %d and no error came: %w", offset, err)
			}
		}
	}
	return nil
}
