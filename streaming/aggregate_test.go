package streaming_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/tuskless/internal/hadoop/javatext"
)

var aggregate = []string{"-mapper", "cat", "-reducer", "Aggregate", "-combiner", "false", "-Dmapreduce.job.maps=3"}

func TestAggregateFunctions(t *testing.T) {
	var input strings.Builder
	lines := map[string]string{}
	for _, c := range []struct{ key, values, want string }{
		{"LongValueSum:a", "1|+20|-3", "18"},
		{"LongValueSum:wraps", "9223372036854775807|1", "-9223372036854775808"},
		{"LongValueSum:digits", "١٢|-３", "9"},
		{"LongValueSum:", "7", "7"},
		{"LongValueSum:x:y", "7", "7"},
		{"longvaluesum:a", "1|1", "2"},
		{"LONGVALUESUM:a\x00", "3", "3"},
		{"LongValueMAX:a", "3|4", "4"},
		{"LongValueMax:a", "-5|-2|-9", "-2"},
		{"LongValueMin:a", "5|2|9", "2"},
		{"DoubleValueSum:a", "1e100| 1.5d |-1e100", "1.5"},
		{"DoubleValueSum:b", "5000000|5e6", "1.0E7"},
		{"DoubleValueSum:c", "-0.0", "0.0"},
		{"DoubleValueSum:d", "1|-Infinity", "-Infinity"},
		{"DoubleValueSum:e", "Infinity|-Infinity", "NaN"},
		{"DoubleValueSum:f", "1.7e308|1.7e308", "Infinity"},
		{"DoubleValueSum:g", "4.9e-324", "4.9E-324"},
		{"StringValueMax:a", "b|c\td|", "c\td"},
		{"StringValueMax:utf16", "\U0001F600|\uFF21", "\uFF21"},
		{"StringValueMin:a", "b|ab|c", "ab"},
		{"UniqValueCount:a", "x|y|x||\x00", "4"},
		{"UniqValueCount:a\x00", "x", "1"},
		{"UniqValueCount:a\x00\x00x", "x", "1"},
		{"UniqValueCount:a\x01", "x|y", "2"},
		{"ValueHistogram:a", "x|y\t4|x|y", "2\t2\t5\t5\t3.5\t1.5"},
		{"ValueHistogram:signs", "p\tq\t2|r\t-7|s\t0|t|", "5\t-7\t1\t2\t-0.6\t3.2619012860600183"},
		{"ValueHistogram:wraps", "a\t9223372036854775807|b\t9223372036854775806",
			"2\t9223372036854775806\t9223372036854775807\t9223372036854775807\t-1.5\t9.223372036854776E18"},
		{"ValueHistogram:b", "p\tq\t2|r\t2|s\t2|t\t6", "4\t2\t2\t6\t3.0\t1.7320508075688772"},
	} {
		for value := range strings.SplitSeq(c.values, "|") {
			fmt.Fprintf(&input, "%s\t%s\n", c.key, value)
		}
		_, id, _ := strings.Cut(c.key, ":")
		lines[c.key] = id + "\t" + c.want + "\n"
	}
	for _, reducers := range []int{1, 3} {
		run(t, input.String(), append(aggregate, "-numReduceTasks", fmt.Sprint(reducers))...).want(t, partsOf(lines, reducers)...)
	}
}

func TestDoubleSumsAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var input strings.Builder
	lines := map[string]string{}
	for id := range 200 {
		key, sum := fmt.Sprint("DoubleValueSum:", id), new(big.Rat)
		scale := random.IntN(2000) - 1100
		for range 30 {
			f := math.Ldexp(random.NormFloat64(), scale+random.IntN(1+id/2))
			sum.Add(sum, new(big.Rat).SetFloat64(f))
			fmt.Fprintf(&input, "%s\t%v\n", key, f)
		}
		nearest, _ := sum.Float64()
		lines[key] = fmt.Sprintf("%d\t%s\n", id, javatext.AppendFloat(nil, nearest, 64))
	}
	run(t, input.String(), aggregate...).want(t, partsOf(lines, 1)...)
}

func TestUniqValueCountStopsOnePastItsLimit(t *testing.T) {
	input := "UniqValueCount:b\t0\n" + strings.ReplaceAll("#0\n#1\n#2\n#3\n#4\n", "#", "UniqValueCount:a\t")
	for limit, count := range map[string]string{"2": "3", "5": "5", "0": "5", "-1": "5"} {
		run(t, input, append(aggregate, "-Daggregate.max.num.unique.values="+limit)...).want(t, "a\t"+count+"\nb\t1\n")
	}
	run(t, input, append(aggregate, "-Daggregate.max.num.unique.values=ten")...).wantError(t, "aggregate.max.num.unique.values", "ten")
}

func TestHistogramOfManyCounts(t *testing.T) {
	const items = 70_000 // more than are sorted in memory
	random := rand.New(rand.NewPCG(5, 6))
	var input strings.Builder
	var counts []int
	var sum, squares float64
	for item := range items {
		count := random.IntN(items) - 1000
		counts, sum = append(counts, count), sum+float64(count)
		fmt.Fprintf(&input, "ValueHistogram:a\t%d\t%d\n", item, count)
	}
	slices.Sort(counts)
	for _, count := range counts {
		distance := float64(count) - sum/items
		squares += float64(distance * distance)
	}
	run(t, input.String()+"ValueHistogram:b\tx\n", aggregate...).want(t, fmt.Sprintf("a\t%d\t%d\t%d\t%d\t%v\t%v\nb\t1\t1\t1\t1\t1.0\t0.0\n",
		items, counts[0], counts[items/2], counts[items-1], sum/items, math.Sqrt(squares/items)))
}

func TestAggregateNamesABadLine(t *testing.T) {
	for line, phrase := range map[string]string{
		"word\t1":               `"word" does not start with one of DoubleValueSum:`,
		"Sum:word\t1":           `"Sum:word"`,
		"LongValueSum:a\t 1":    `" 1", which is not a whole number`,
		"LongValueMax:a":        `"", which is not a whole number`,
		"DoubleValueSum:a\tinf": `"inf", which is not a number`,
		"ValueHistogram:a\tx\t": "not a whole number",
	} {
		run(t, line+"\n", aggregate...).wantError(t, phrase, "mapper `cat`")
	}
}
