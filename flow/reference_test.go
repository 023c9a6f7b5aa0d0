package flow_test

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/flow/agg"
)

// This file has the operations of random pipelines, each in flow and on slices.

type (
	row     = flow.Pair[string, string]
	rows    = flow.Dataset[row]
	matched = flow.Joined[string, string]
)

// An operation makes a dataset of one or two others, and of a number from 1 to 8.
// It drops the errors of actions, since the pipeline keeps them.
type operation struct {
	flow      func(p *flow.Pipeline, a, b *rows, n int) *rows
	reference func(a, b []row, n int) []row
}

var operations = map[string]operation{
	"Map": {
		func(_ *flow.Pipeline, a, _ *rows, n int) *rows { return flow.Map(a, rekey(n)) },
		func(a, _ []row, n int) []row { return each(a, rekey(n)) },
	},
	"TryMap": {
		func(_ *flow.Pipeline, a, _ *rows, n int) *rows {
			return flow.TryMap(a, func(r row) (row, error) { return rekey(100 * n)(r), nil })
		},
		func(a, _ []row, n int) []row { return each(a, rekey(100*n)) },
	},
	"FlatMap": {
		func(_ *flow.Pipeline, a, _ *rows, _ int) *rows {
			return flow.FlatMap(a, func(r row, emit func(row)) error { return emitAll(copies(r), emit) })
		},
		func(a, _ []row, _ int) []row { return slices.Concat(each(a, copies)...) },
	},
	"Process": {
		func(_ *flow.Pipeline, a, _ *rows, _ int) *rows {
			return flow.Process(a, func(_ *tuskless.Task, all iter.Seq[row], emit func(row)) error {
				return emitAll(slices.Collect(all), emit)
			})
		},
		func(a, _ []row, _ int) []row { return a },
	},
	"Filter": {
		func(_ *flow.Pipeline, a, _ *rows, n int) *rows { return flow.Filter(a, oneIn(n)) },
		func(a, _ []row, n int) []row { return only(a, oneIn(n)) },
	},
	"nothing": {
		func(_ *flow.Pipeline, a, _ *rows, _ int) *rows {
			return flow.Filter(a, func(row) bool { return false })
		},
		func(_, _ []row, _ int) []row { return nil },
	},
	"MapValues": {
		func(_ *flow.Pipeline, a, _ *rows, n int) *rows { return flow.MapValues(a, mixWith(n)) },
		func(a, _ []row, n int) []row { return eachValue(a, mixWith(n)) },
	},
	"Union": {
		func(_ *flow.Pipeline, a, b *rows, _ int) *rows { return flow.Union(a, b) },
		func(a, b []row, _ int) []row { return slices.Concat(a, b) },
	},
	"Keep": {
		func(_ *flow.Pipeline, a, _ *rows, _ int) *rows { return flow.Keep(a) },
		func(a, _ []row, _ int) []row { return a },
	},
	"Distinct": {
		func(_ *flow.Pipeline, a, _ *rows, _ int) *rows {
			return flow.KeyBy(flow.Distinct(flow.Keys(a)), itself)
		},
		func(a, _ []row, _ int) []row {
			return perKey(a, nil, func(key string, _, _ []string) string { return key })
		},
	},
	"SortBy": {
		func(_ *flow.Pipeline, a, _ *rows, _ int) *rows {
			return flow.SortBy(a, func(r row) flow.Desc[uint8] { return flow.Desc[uint8]{Value: uint8(hash(r.Value))} })
		},
		func(a, _ []row, _ int) []row {
			return slices.SortedStableFunc(slices.Values(a), func(x, y row) int { return cmp.Compare(uint8(hash(y.Value)), uint8(hash(x.Value))) })
		},
	},
	"Combine in a table": combining(agg.Aggregate[string, [2]uint32, string]{ // polynomial hashes, which depend on order
		Of:     func(value string) [2]uint32 { return [2]uint32{31, hash(value)} },
		Merge:  func(a, b [2]uint32) [2]uint32 { return [2]uint32{a[0] * b[0], a[1]*b[0] + b[1]} },
		Result: func(a [2]uint32) string { return fmt.Sprint(a) },
	}),
	"Combine by sorting": combining(agg.Aggregate[string, []string, string]{ // the first and the last
		Of:     func(value string) []string { return []string{value, value} },
		Merge:  func(a, b []string) []string { return append(a[:1], b[1]) },
		Result: func(a []string) string { return mix(a...) },
	}),
	"Combine floats": combining(agg.Aggregate[string, float64, string]{
		Of:     func(value string) float64 { return 1 / float64(hash(value)%1000+1) },
		Merge:  func(a, b float64) float64 { return a + b },
		Result: func(a float64) string { return fmt.Sprint(a) },
	}),
	"GroupByKey": {
		func(_ *flow.Pipeline, a, _ *rows, _ int) *rows {
			return flow.MapValues(flow.GroupByKey(a), func(values []string) string { return mix(values...) })
		},
		func(a, _ []row, _ int) []row {
			return perKey(a, nil, func(_ string, values, _ []string) string { return mix(values...) })
		},
	},
	"MapGroups": {
		func(_ *flow.Pipeline, a, _ *rows, n int) *rows {
			return flow.MapGroups(a, func(_ string, values iter.Seq[string]) (string, error) { return mix(firstOf(values, n)...), nil })
		},
		func(a, _ []row, n int) []row {
			return perKey(a, nil, func(_ string, values, _ []string) string { return mix(firstOf(slices.Values(values), n)...) })
		},
	},
	"FlatMapGroups": {
		func(_ *flow.Pipeline, a, _ *rows, n int) *rows {
			return flow.FlatMapGroups(a, func(key string, values iter.Seq[string], emit func(row)) error {
				return emitAll(withKey(key, firstOf(values, n)), emit)
			})
		},
		func(a, _ []row, n int) (all []row) {
			for key, sides := range groups(a, nil) {
				all = append(all, withKey(key, firstOf(slices.Values(sides[0]), n))...)
			}
			return all
		},
	},
	"CoGroup": {
		func(_ *flow.Pipeline, a, b *rows, n int) *rows {
			return flow.CoGroup(a, b, func(_ string, left, right iter.Seq[string]) (string, error) {
				return mix(mix(firstOf(right, n)...), mix(slices.Collect(left)...)), nil
			})
		},
		func(a, b []row, n int) []row {
			return perKey(a, b, func(_ string, left, right []string) string {
				return mix(mix(firstOf(slices.Values(right), n)...), mix(left...))
			})
		},
	},
	"Join":      joining(flow.Join, false, false),
	"LeftJoin":  joining(flow.LeftJoin, true, false),
	"OuterJoin": joining(flow.OuterJoin, true, true),
	"Broadcast": {
		func(_ *flow.Pipeline, a, b *rows, n int) *rows {
			table, _ := flow.Broadcast(flow.Combine(flow.Map(b, rekey(20*n)), agg.Count[string]()))
			return flow.Map(a, func(r row) row {
				count, found := table.Get(r.Key)
				return flow.KV(r.Key, mix(r.Value, fmt.Sprint(count, found)))
			})
		},
		func(a, b []row, n int) []row {
			counts := map[string]int{}
			for _, r := range each(b, rekey(20*n)) {
				counts[r.Key]++
			}
			return each(a, func(r row) row { return flow.KV(r.Key, mix(r.Value, fmt.Sprint(counts[r.Key], counts[r.Key] > 0))) })
		},
	},
	"Collect": {
		func(p *flow.Pipeline, a, b *rows, _ int) *rows {
			few, _ := flow.Collect(flow.Filter(flow.MapValues(b, shorten), oneIn(40)))
			return flow.Union(flow.From(p, few...), a)
		},
		func(a, b []row, _ int) []row { return slices.Concat(only(eachValue(b, shorten), oneIn(40)), a) },
	},
	"Reduce": {
		func(_ *flow.Pipeline, a, b *rows, _ int) *rows {
			last, _ := flow.Reduce(flow.Values(b), agg.Fold(func(_, later string) string { return later }))
			return flow.MapValues(a, mixWith(last))
		},
		func(a, b []row, _ int) []row {
			return eachValue(a, mixWith(slices.Concat([]row{{}}, b)[len(b)].Value))
		},
	},
	"loop on Count": {
		func(_ *flow.Pipeline, a, _ *rows, _ int) *rows {
			for round, count := 0, int64(1); round < 4 && count%4 != 0; round++ {
				count, _ = flow.Count(a)
				a = flow.Keep(flow.Filter(flow.MapValues(a, mixWith(count)), oneIn(2)))
			}
			return a
		},
		func(a, _ []row, _ int) []row {
			for round, count := 0, 1; round < 4 && count%4 != 0; round++ {
				count = len(a)
				a = only(eachValue(a, mixWith(count)), oneIn(2))
			}
			return a
		},
	},
	"loop that joins its result": {
		func(_ *flow.Pipeline, a, b *rows, n int) *rows {
			for range n {
				a = flow.CoGroup(a, b, func(_ string, left, right iter.Seq[string]) (string, error) {
					return mix(slices.AppendSeq(slices.Collect(left), right)...), nil
				})
			}
			return a
		},
		func(a, b []row, n int) []row {
			for range n {
				a = perKey(a, b, func(_ string, left, right []string) string { return mix(slices.Concat(left, right)...) })
			}
			return a
		},
	},
}

func combining[A any](how agg.Aggregate[string, A, string]) operation {
	return operation{
		func(_ *flow.Pipeline, a, _ *rows, _ int) *rows { return flow.Combine(a, how) },
		func(a, _ []row, _ int) []row {
			return perKey(a, nil, func(_ string, values, _ []string) string {
				total := how.Of(values[0])
				for _, value := range values[1:] {
					total = how.Merge(total, how.Of(value))
				}
				return how.Result(total)
			})
		},
	}
}

// mostRows is the size past which a random pipeline does without an operation.
const mostRows = 8000

// joining thins the left side out, or common keys would make most joins too large.
func joining(join func(a, b *rows) *flow.Dataset[flow.Pair[string, matched]], allLeft, allRight bool) operation {
	spell := func(m matched) string {
		return mix(m.Right, m.Left, strconv.FormatBool(m.HasLeft), strconv.FormatBool(m.HasRight))
	}
	return operation{
		func(_ *flow.Pipeline, a, b *rows, n int) *rows {
			return flow.MapValues(join(flow.Filter(a, oneIn(n*n)), b), spell)
		},
		func(a, b []row, n int) (all []row) {
			for key, sides := range groups(only(a, oneIn(n*n)), b) {
				left, right := sides[0], sides[1]
				m := matched{HasLeft: left != nil, HasRight: right != nil}
				if left == nil && allRight {
					left = []string{""}
				} else if right == nil && allLeft {
					right = []string{""}
				}
				for _, m.Left = range left {
					for _, m.Right = range right {
						if all = append(all, flow.KV(key, spell(m))); len(all) > mostRows {
							return all
						}
					}
				}
			}
			return all
		},
	}
}

// groups yields each key in order, with its values on either side.
func groups(a, b []row) iter.Seq2[string, [2][]string] {
	all := map[string][2][]string{}
	for side, each := range [][]row{a, b} {
		for _, r := range each {
			sides := all[r.Key]
			sides[side] = append(sides[side], r.Value)
			all[r.Key] = sides
		}
	}
	return func(yield func(string, [2][]string) bool) {
		for _, key := range slices.Sorted(maps.Keys(all)) {
			if !yield(key, all[key]) {
				return
			}
		}
	}
}

func perKey(a, b []row, f func(key string, left, right []string) string) (all []row) {
	for key, sides := range groups(a, b) {
		all = append(all, flow.KV(key, f(key, sides[0], sides[1])))
	}
	return all
}

func each[T, U any](all []T, f func(T) U) []U {
	results := make([]U, len(all))
	for i, one := range all {
		results[i] = f(one)
	}
	return results
}

func eachValue(all []row, f func(string) string) []row {
	return each(all, func(r row) row { return flow.KV(r.Key, f(r.Value)) })
}

func withKey(key string, values []string) []row {
	return each(values, func(value string) row { return flow.KV(key, value) })
}

func only(all []row, keep func(row) bool) []row {
	return slices.DeleteFunc(slices.Clone(all), func(r row) bool { return !keep(r) })
}

func firstOf(values iter.Seq[string], n int) (first []string) {
	for value := range values {
		if first = append(first, value); len(first) == n {
			break
		}
	}
	return first
}

func emitAll(all []row, emit func(row)) error {
	for _, r := range all {
		emit(r)
	}
	return nil
}

// A value is a few letters that tell it from others, and then dots, which give it weight.
func shorten(value string) string { return value[:min(len(value), 24)] }

func hash(value string) uint32 { return crc32.ChecksumIEEE([]byte(shorten(value))) * 2654435761 >> 7 }

// mix returns a value that depends on all those given and on their order, and weighs about as much as the first.
func mix(values ...string) string {
	if len(values) == 0 {
		return ""
	}
	var sum uint32
	for _, value := range values {
		sum = sum*31 + hash(value) + uint32(len(value))
	}
	return strconv.Itoa(int(sum)) + strings.TrimLeft(values[0], "0123456789")
}

func mixWith(other any) func(string) string {
	text := fmt.Sprint(other)
	return func(value string) string { return mix(value, text) }
}

func rekey(keys int) func(row) row {
	return func(r row) row { return flow.KV(strconv.Itoa(int(hash(r.Value))%keys), r.Value) }
}

func oneIn(n int) func(row) bool { return func(r row) bool { return int(hash(r.Value))%n == 0 } }

func copies(r row) []row { return []row{r, flow.KV("", mix(r.Value))}[:hash(r.Value)%3] }
