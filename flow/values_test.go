package flow_test

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/flow/agg"
	"example.com/tuskless/input"
	"example.com/tuskless/internal/testkit/faultyfs"
	"example.com/tuskless/progress"
)

type day time.Time

type visit struct {
	Day   day
	Age   *int
	Total big.Int
	Tags  map[string]*int
	Name  []byte
}

func newVisit(n int) visit {
	v := visit{Day: day(time.Date(2020, 1, 1+n, 0, 0, 0, 0, time.UTC)), Tags: map[string]*int{"a": &n, "b": nil}, Name: []byte("Ann")}
	if v.Total.Lsh(big.NewInt(int64(n+1)), 70); n%2 == 1 {
		v.Age = &n
	}
	return v
}

func TestKeysAndValuesMayHoldPointersMapsBigIntsAndNamedTimes(t *testing.T) {
	inPipeline(t, func(p *flow.Pipeline) error {
		visits := flow.KeyBy(numbers(p, 6, func(i int) visit { return newVisit(2 - i%3) }), itself)
		joined, err := flow.Collect(flow.Join(visits, visits))
		must(t, err)
		var want []flow.Pair[visit, flow.Joined[visit, visit]]
		for i := range 12 {
			v := newVisit(i / 4)
			want = append(want, flow.KV(v, flow.Joined[visit, visit]{Left: v, Right: v, HasLeft: true, HasRight: true}))
		}
		if !reflect.DeepEqual(joined, want) {
			t.Errorf("the join is %v, want %v", joined, want)
		}
		table, err := flow.Broadcast(flow.Combine(visits, agg.Count[visit]()))
		if count, _ := table.Get(newVisit(1)); count != 2 {
			t.Errorf("the table has %d", count)
		}
		return err
	})
}

func TestAnErrorSpellsSuchAKeyOut(t *testing.T) {
	_, err := runOnLines(t, tuskless.Options{Storage: memoryWith(t)}, func(p *flow.Pipeline, _ *flow.Dataset[string]) error {
		_, err := flow.Count(flow.TryMap(flow.Distinct(flow.From(p, newVisit(1))), func(visit) (int, error) { return 0, errors.New("no") }))
		return err
	})
	wantError(t, err, "key {Day:2020-01-02 00:00:00 +0000 UTC Age:1 Total:2361183241434822606848 Tags:map[a:1 b:<nil>] Name:Ann}")
}

func TestRecordsAreTheUsersToKeep(t *testing.T) {
	var want []string
	for i := range 20_000 {
		want = append(want, fmt.Sprintf("%020d", i))
	}
	options := tuskless.Options{Storage: memoryWith(t, "/in", strings.Join(want, "\n")), Threads: 1, Memory: 1 << 20}
	_, err := runOnLines(t, options, func(p *flow.Pipeline, _ *flow.Dataset[string]) error {
		lines := flow.Read(p, inOut.Inputs, input.Text{})
		keyed := flow.KeyBy(lines, func([]byte) int { return 0 })
		for name, d := range map[string]*flow.Dataset[[]byte]{
			"Read": lines, "Keep": flow.Keep(lines), "keys": flow.Distinct(lines),
			"a join": flow.Map(flow.Values(flow.Join(flow.From(p, flow.KV(0, 0), flow.KV(0, 1)), keyed)), func(j flow.Joined[int, []byte]) []byte {
				return j.Right[:j.Left*len(j.Right)] // those that were stored for the second left value
			}),
		} {
			var kept [][]byte
			_, err := flow.Count(flow.Filter(d, func(line []byte) bool {
				kept = append(kept, line)
				return true
			}))
			if must(t, err); !slices.Equal(each(kept[len(kept)-len(want):], func(line []byte) string { return string(line) }), want) {
				t.Errorf("the records of %s were overwritten", name)
			}
		}
		return nil
	})
	must(t, err)
}

func TestMergeMayChangeValuesThatRecordsShare(t *testing.T) {
	inPipeline(t, func(p *flow.Pipeline) error {
		joined := flow.Join(flow.From(p, flow.KV("a", big.NewInt(1))), flow.From(p, flow.KV("a", 1), flow.KV("a", 2), flow.KV("a", 3)))
		lefts := flow.MapValues(joined, func(j flow.Joined[*big.Int, int]) *big.Int { return j.Left })
		sums, err := flow.Collect(flow.Combine(lefts, agg.Fold(func(a, b *big.Int) *big.Int { return a.Add(a, b) })))
		if fmt.Sprint(sums) != "[{a 3}]" {
			t.Errorf("the sums are %v", sums)
		}
		return err
	})
}

// heavyKey returns values of one key, which are their numbers in a kilobyte each.
func heavyKey(p *flow.Pipeline, count int) *flow.Dataset[flow.Pair[string, [128]int]] {
	return numbers(p, count, func(i int) flow.Pair[string, [128]int] {
		value := [128]int(slices.Repeat([]int{math.MaxInt - i}, 128)) // small numbers take less room
		value[0], value[127] = i, i
		return flow.KV("heavy", value)
	})
}

func TestOneKeyMayHaveFarMoreValuesThanTheMemory(t *testing.T) {
	const count = 12_000
	type values = iter.Seq[[128]int]
	type joined = flow.Joined[[128]int, [128]int]
	before := liveHeap()
	// inOrder counts values while they are in order. Halfway it checks that they are not all in memory.
	inOrder := func(all values) (n int) {
		for value := range all {
			if value[127] != n {
				break
			} else if n++; n == count/2 && liveHeap() > before+4<<20 {
				t.Errorf("the heap has grown by %d bytes", liveHeap()-before)
			}
		}
		return n
	}
	options := tuskless.Options{Memory: 1 << 20, Threads: 1, TempDir: t.TempDir()}
	_, err := defineOnLines(func(p *flow.Pipeline, _ *flow.Dataset[string]) error {
		heavy := heavyKey(p, count)
		groups, _ := flow.Collect(flow.MapGroups(heavy, func(_ string, all values) (int, error) { return inOrder(all), nil }))
		both, _ := flow.Collect(flow.CoGroup(heavy, heavy, func(_ string, left, right values) (int, error) { return inOrder(right) + inOrder(left), nil }))
		// The whole join would have 144 million records, so this takes those of three left values.
		rounds, err := flow.Collect(flow.Process(flow.Values(flow.Join(heavy, heavy)), func(_ *tuskless.Task, all iter.Seq[joined], emit func(int)) error {
			left := 0
			inOrder(func(yield func([128]int) bool) {
				for j := range all {
					if j.Right[127] += left * count; j.Left[0] != left || left == 3 || !yield(j.Right) {
						return
					} else if j.Right[0] == count-1 {
						emit(left)
						left++
					}
				}
			})
			return nil
		}))
		if got := fmt.Sprint(groups, both, rounds); got != "[{heavy 12000}] [{heavy 24000}] [0 1 2]" {
			t.Errorf("the results are %s", got)
		}
		return err
	}).Run(t.Context(), tuskless.Paths{}, options)
	must(t, err)
}

// A join stores a heavy key's right values in a scratch file.
func TestAJoinNoticesFaultsInItsScratchFile(t *testing.T) {
	for _, fault := range []faultyfs.Fault{faultyfs.FlippedBit, faultyfs.ShortWrite} {
		for n, fired := 1, true; fired; n++ {
			faulty := faultyfs.New(memoryWith(t), fault, n)
			result, err := runOnLines(t, tuskless.Options{Storage: faulty, Threads: 1, Memory: 64 << 20}, func(p *flow.Pipeline, _ *flow.Dataset[string]) error {
				right := flow.Values(flow.Join(heavyKey(p, 2), heavyKey(p, 300)))
				count, err := flow.Count(flow.Distinct(flow.Map(right, func(j flow.Joined[[128]int, [128]int]) [128]int { return j.Right })))
				if err == nil && count != 300 {
					t.Errorf("with %s %d there are %d distinct values", fault, n, count)
				}
				return err
			})
			if fired = faulty.Fired(); err != nil || fired != (result.Counters[progress.FailedReduces] == 1) || !fired && n == 1 {
				t.Errorf("with %s %d the error is %v, and the counters are %v", fault, n, err, result.Counters)
			}
		}
	}
}
