package typed

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/tuskless/input"
	"example.com/tuskless/internal/engine/monitor"
	"example.com/tuskless/internal/engine/task"
	"example.com/tuskless/internal/shuffle/ordered"
	"example.com/tuskless/output"
	"example.com/tuskless/progress"
	"example.com/tuskless/run"
	"example.com/tuskless/storage"
)

// A bench runs one map task on a text in memory.
type bench struct {
	*task.Runner
	limit int64
}

func newBench(t *testing.T, text string) bench {
	fsys := storage.NewMemory()
	r := &task.Runner{Options: run.Options{Storage: fsys, Memory: 8 << 20, Threads: 1}, InputStorage: fsys, Monitor: monitor.New(nil)}
	must(t, errors.Join(storage.WriteFile(t.Context(), fsys, "/in", []byte(text)), r.Fit(nil, 0)))
	t.Cleanup(r.Close)
	return bench{Runner: r}
}

// attempt runs code, whose Run passes each line to the function that sink provides.
func (b bench) attempt(t *testing.T, code task.Code, sink func(a *task.Attempt, to task.Target, run func(emit func(string, int64)) error) error) (task.Success, *task.Failure) {
	splits, err := Source([]string{"/in"}, input.Text{}).Splits(t.Context(), b.InputEnv())
	must(t, err)
	s := &task.Stage{Code: code, Plan: task.Plan{Tasks: 1, ReadsFiles: true, Partitions: 1, WorkFolder: "/work"}}
	s.Splits = s.Splits.With(task.Split{Split: splits[0], Limit: b.limit})
	s.Run = func(a *task.Attempt, inputs iter.Seq[task.Input], to task.Target) error {
		return sink(a, to, func(emit func(string, int64)) error {
			for in := range inputs {
				a.Fail(Read(a, input.Text{}, in.Split, func(lines iter.Seq2[int64, []byte]) error {
					for offset, line := range lines {
						if string(line) == "bad" {
							panic("a bad line")
						}
						emit(string(line), offset)
					}
					return nil
				}))
			}
			return a.Err()
		})
	}
	return b.Attempt(t.Context(), s, task.Try{Tasks: task.Batch{End: 1}.All})
}

func writeText(a *task.Attempt, to task.Target, run func(emit func(string, int64)) error) error {
	return Write(a, output.Text[string, int64]{}, to, run)
}

func TestRecordsAreReadUpToTheLimitWrittenAndCounted(t *testing.T) {
	for _, code := range []task.Code{{}, {CreateStream: CreateStream(output.Text[string, int64]{})}} {
		b := newBench(t, "b\na\nbad\n")
		b.limit = 2
		done, failure := b.attempt(t, code, writeText)
		if failure != nil {
			t.Fatal(failure)
		}
		got, err := storage.ReadFile(t.Context(), b.Storage, done.Folders[0]+"/part-00000")
		if counters := done.Finished.Counters; string(got) != "b\t0\na\t2\n" || counters[progress.MapInputRecords] != 2 || counters[progress.MapOutputRecords] != 2 {
			t.Errorf("the part file is %q, with counters %v, %v", got, counters, err)
		}
	}
}

func TestAPanicNamesItsRecord(t *testing.T) {
	_, failure := newBench(t, "b\na\nbad\nc\n").attempt(t, task.Code{}, writeText)
	if !task.MapperDied(failure) || !strings.HasPrefix(failure.Err.Error(), "/in at offset 4: panic: a bad line") {
		t.Errorf("it gave %v", failure)
	}
}

func byLength() func([]byte, string) []byte {
	return func(dst []byte, key string) []byte { return append(dst, byte(len(key))) }
}

func TestTheShuffleSortsAndFolds(t *testing.T) {
	for want, s := range map[string]Shuffle[string, int64]{
		"[2 5 0 8]": {},
		"[7 8]":     {Fold: func(a, b int64) int64 { return a + b }},
		"[0 8 2 5]": {Keys: Keys[string]{SortKey: byLength}},
	} {
		b := newBench(t, "b\naa\naa\nb\n")
		done, failure := b.attempt(t, task.Code{Shuffle: s.Spec}, s.Collect)
		if failure != nil {
			t.Fatal(failure)
		}
		var offsets []int64
		must(t, b.ReadRecords(t.Context(), done.Output, func(_, value []byte) { offsets = append(offsets, ordered.Decoder[int64]()(value)) }))
		if got := fmt.Sprint(offsets); got != want || done.Finished.Counters[progress.MapOutputRecords] != 4 {
			t.Errorf("the values are %s, want %s; the counters are %v", got, want, done.Finished.Counters)
		}
	}
}

func TestTheKeysOfAGroupAreNeighboursInOnePartition(t *testing.T) {
	k := Keys[string]{GroupKey: byLength}
	k.SortByGroup()
	encode, decode, partition := k.encoder(), k.Decoder(), k.partitioner(7, nil)
	var encoded [][]byte
	for _, key := range []string{"bb", "c", "aa", "a"} {
		encoded = append(encoded, bytes.Clone(encode(key)))
	}
	slices.SortFunc(encoded, bytes.Compare)
	for i, want := range []string{"a", "c", "aa", "bb"} {
		if got := decode(encoded[i]); got != want || partition(encoded[i]) != partition(encoded[i^1]) {
			t.Errorf("key %d is %q in partition %d, want %q beside its group", i, got, partition(encoded[i]), want)
		}
	}
}

func TestAKeysRangeIsTheNumberOfCutsUpToIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	randomKey := func() []byte { // with long common prefixes, and zeros that look like padding
		key := make([]byte, random.IntN(11))
		for i := range key {
			key[i] = byte(random.IntN(8) / 7 * 255)
		}
		return key
	}
	for range 2000 {
		cuts, key, want := make([][]byte, random.IntN(10)), randomKey(), 0
		for i := range cuts {
			if cuts[i] = randomKey(); bytes.Compare(cuts[i], key) <= 0 {
				want++
			}
		}
		slices.SortFunc(cuts, bytes.Compare)
		if got := newKeyRanges(cuts).find(key); got != want {
			t.Fatalf("%x is in range %d of %x, want %d", key, got, cuts, want)
		}
	}
}
