package agg_test

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/tuskless/flow/agg"
	"example.com/tuskless/flow/internal/aggregate"
	"example.com/tuskless/internal/shuffle/ordered"
)

// anyGrouping merges neighbours at random, and sends some partial results through
// their encoding. It gives the result or the panic as text, which tells -0 from 0.
func anyGrouping[V, A, R any](random *rand.Rand, a agg.Aggregate[V, A, R], values []V) (result string) {
	defer func() {
		if value := recover(); value != nil {
			result = fmt.Sprint(value)
		}
	}()
	a, err := aggregate.Complete(a)
	if err != nil || !a.Exact {
		return fmt.Sprint("not an exact aggregate: ", err)
	}
	clone := ordered.Cloner[A]()
	var merge func([]V) A
	merge = func(values []V) (partial A) {
		if len(values) == 1 {
			partial = a.Of(values[0])
		} else if last := len(values) - 1; a.Add != nil && random.IntN(2) == 0 {
			partial = merge(values[:last])
			a.Add(&partial, values[last])
		} else {
			cut := max(len(values)-1-random.IntN(2)*random.IntN(len(values)), 1)
			partial = a.Merge(merge(values[:cut]), merge(values[cut:]))
		}
		if random.IntN(3) == 0 {
			return clone(partial)
		}
		return partial
	}
	return fmt.Sprint(a.Result(merge(values)))
}

// agrees compares an aggregate with a reference on random lists, each in several orders.
func agrees[V, A, R any](t *testing.T, a agg.Aggregate[V, A, R], draw func(*rand.Rand) V, reference func([]V) any) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		values := make([]V, 1+random.IntN(1<<random.IntN(7)))
		for i := range values {
			values[i] = draw(random)
		}
		for range 3 {
			random.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
			if got, want := anyGrouping(random, a, values), fmt.Sprint(reference(values)); got != want {
				t.Fatalf("%v\ngot  %s\nwant %s", values, got, want)
			}
		}
	}
}

func oneOf[V any](values ...V) func(*rand.Rand) V {
	return func(random *rand.Rand) V { return values[random.IntN(len(values))] }
}

func anyInteger[N agg.Integer](random *rand.Rand) N {
	return N(int64(random.Uint64()) >> (random.IntN(3) * random.IntN(32)))
}

// anyFloat draws from a few magnitudes, some close and some far apart.
func anyFloat(random *rand.Rand) float64 {
	exponent := oneOf(0, 0, 0, 0, 0, 0, 1, 2, 30, 53, -60, -1070, 1023)(random)
	return math.Ldexp(4*random.Float64()-2, exponent)
}

var (
	negativeZero = math.Copysign(0, -1)
	oddFloat     = oneOf(0, negativeZero, 0, negativeZero, 1, -1, 2.5, math.Inf(1), math.Inf(-1), math.NaN())
	anyWord      = oneOf("", "\x00", "\x01", "\x00\x01", "a", "ab", "b", "\xff")
)

func total[N agg.Number](values []N) *big.Rat {
	sum := new(big.Rat)
	for _, n := range values {
		term := new(big.Rat)
		switch {
		case N(1)/2 != 0:
			term.SetFloat64(float64(n))
		case n < 0:
			term.SetInt64(int64(n))
		default:
			term.SetUint64(uint64(n))
		}
		sum.Add(sum, term)
	}
	return sum
}

func nearestSum[N agg.Number](values []N) float64 {
	nearest, _ := total(values).Float64()
	return nearest
}

func nearestMean[N agg.Number](values []N) float64 {
	sum := total(values)
	nearest, _ := sum.Quo(sum, big.NewRat(int64(len(values)), 1)).Float64()
	return nearest
}

func checkNumbers[N agg.Number](t *testing.T, draw func(*rand.Rand) N) {
	t.Helper()
	agrees(t, agg.Mean[N](), draw, func(values []N) any { return nearestMean(values) })
	agrees(t, agg.Stats[N](), draw, func(values []N) any {
		return agg.Summary[N]{
			Count: int64(len(values)), Min: slices.Min(values), Max: slices.Max(values),
			Sum: nearestSum(values), Mean: nearestMean(values),
		}
	})
}

func checkIntegers[N agg.Integer](t *testing.T) {
	t.Helper()
	agrees(t, agg.Sum[N](), anyInteger[N], func(values []N) any {
		var wrapped N
		for _, n := range values {
			wrapped += n
		}
		if total([]N{wrapped}).Cmp(total(values)) != 0 {
			return fmt.Sprintf("agg.Sum: the total overflows %T", wrapped)
		}
		return wrapped
	})
	checkNumbers(t, anyInteger[N])
}

func TestIntegers(t *testing.T) {
	checkIntegers[int8](t)
	checkIntegers[uint8](t)
	checkIntegers[int32](t)
	checkIntegers[time.Duration](t)
	checkIntegers[uint64](t)
}

func TestFloats(t *testing.T) {
	anyFloat32 := func(random *rand.Rand) float32 { return float32(random.NormFloat64()) }
	agrees(t, agg.FloatSum[float64](), anyFloat, func(values []float64) any { return nearestSum(values) })
	agrees(t, agg.FloatSum[float32](), anyFloat32, func(values []float32) any { return nearestSum(values) })
	checkNumbers(t, anyFloat)
	checkNumbers(t, anyFloat32)
	checkNumbers(t, (*rand.Rand).Float64)
}

func TestInfinitiesNaNAndZeros(t *testing.T) {
	plainSum := func(values []float64) (sum float64) {
		for _, x := range values {
			sum += x
		}
		return sum
	}
	agrees(t, agg.FloatSum[float64](), oddFloat, func(values []float64) any { return plainSum(values) })
	agrees(t, agg.Mean[float64](), oddFloat, func(values []float64) any { return plainSum(values) / float64(len(values)) })
	agrees(t, agg.Min[float64](), oddFloat, func(values []float64) any { return slices.Min(values) })
	agrees(t, agg.Max[float64](), oddFloat, func(values []float64) any { return slices.Max(values) })
}

func TestMinAndMaxOfText(t *testing.T) {
	agrees(t, agg.Min[string](), anyWord, func(values []string) any { return slices.Min(values) })
	agrees(t, agg.Max[string](), anyWord, func(values []string) any { return slices.Max(values) })
}

type entry struct {
	Score float64
	ID    int
}

func score(e entry) float64 { return e.Score }

func anyEntry(random *rand.Rand) entry {
	return entry{oddFloat(random) * float64(1+random.IntN(3)), random.IntN(1000)}
}

// inShuffleOrder sorts by the scores' encodings as keys, upwards for a direction of 1.
func inShuffleOrder(entries []entry, direction int) []entry {
	encode := ordered.KeyEncoder[float64]()
	return slices.SortedStableFunc(slices.Values(entries), func(a, b entry) int {
		key := string(encode(a.Score))
		return direction * cmp.Compare(key, string(encode(b.Score)))
	})
}

func TestRanking(t *testing.T) {
	agrees(t, agg.MinBy(score), anyEntry, func(all []entry) any { return inShuffleOrder(all, 1)[0] })
	agrees(t, agg.MaxBy(score), anyEntry, func(all []entry) any { return inShuffleOrder(all, -1)[0] })
	for _, n := range []int{0, 1, 2, 3, 15, math.MaxInt} {
		agrees(t, agg.Bottom(n, score), anyEntry, func(all []entry) any { return inShuffleOrder(all, 1)[:min(n, len(all))] })
		agrees(t, agg.Top(n, score), anyEntry, func(all []entry) any { return inShuffleOrder(all, -1)[:min(n, len(all))] })
	}
}

func TestTopHoldsFewValues(t *testing.T) {
	top := agg.Top(5, score)
	partial := top.Of(entry{})
	for i := range 1000 {
		if partial = top.Merge(partial, top.Of(entry{Score: float64(i)})); len(partial.Many) >= 10 {
			t.Fatalf("holds %d values", len(partial.Many))
		}
	}
}

// distinctBy counts the different texts that values have.
func distinctBy[V any](text func(V) string) func([]V) any {
	return func(values []V) any {
		seen := map[string]bool{}
		for _, value := range values {
			seen[text(value)] = true
		}
		return len(seen)
	}
}

func TestCountDistinct(t *testing.T) {
	noon := time.Date(2020, 1, 1, 12, 0, 0, 0, time.UTC)
	agrees(t, agg.CountDistinct[string](), anyWord, distinctBy(strings.Clone))
	agrees(t, agg.CountDistinct[float64](), oddFloat, distinctBy(func(x float64) string { return fmt.Sprint(x + 0) }))
	agrees(t, agg.CountDistinct[*int](), oneOf(new(1), new(1), new(2)), distinctBy(func(p *int) string { return fmt.Sprint(*p) }))
	agrees(t, agg.CountDistinct[[]byte](), oneOf(nil, []byte{}, []byte{0}), distinctBy(func(b []byte) string { return string(b) }))
	agrees(t, agg.CountDistinct[time.Time](), oneOf(noon, noon.In(time.FixedZone("", 3600)), noon.Add(1)),
		distinctBy(func(t time.Time) string { return t.UTC().String() }))
}

func TestSeveralAtOnce(t *testing.T) {
	id := func(e entry) int { return e.ID }
	several := agg.All3(agg.Count[entry](), agg.On(id, agg.Min[int]()), agg.Both(agg.MaxBy(score), agg.Bottom(2, score)))
	agrees(t, several, anyEntry, func(all []entry) any {
		leastID := slices.MinFunc(all, func(a, b entry) int { return a.ID - b.ID }).ID
		return fmt.Sprintf("{%d %d {%v %v}}", len(all), leastID, inShuffleOrder(all, -1)[0], inShuffleOrder(all, 1)[:min(2, len(all))])
	})
}

func TestOneRoundingPartMakesTheWholeInexact(t *testing.T) {
	rounding, least := agg.Fold(func(a, b float64) float64 { return a + b }), agg.Min[float64]()
	for i, exact := range []bool{
		agg.On(score, rounding).Exact, agg.Both(rounding, least).Exact, agg.Both(least, rounding).Exact,
		agg.All3(rounding, least, least).Exact, agg.All3(least, rounding, least).Exact, agg.All3(least, least, rounding).Exact,
	} {
		if exact {
			t.Errorf("case %d claims to be exact", i)
		}
	}
}

func TestMisuse(t *testing.T) {
	noOf := agg.Aggregate[float64, int, int]{Merge: func(a, _ int) int { return a }}
	for want, misuse := range map[string]func(){
		"agg: cannot keep -1 values":                              func() { agg.Top(-1, score) },
		"agg: the aggregate has no Merge":                         func() { agg.Both(agg.Count[int](), agg.Fold[int](nil)) },
		"agg: the aggregate needs Of, to make a int of a float64": func() { agg.On(score, noOf) },
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); got != want {
					t.Errorf("got %s, want %s", got, want)
				}
			}()
			misuse()
		}()
	}
}

// allocations counts those of one more value, once a partial result has seen it often.
func allocations[V, A, R any](a agg.Aggregate[V, A, R], value V) float64 {
	partial := a.Of(value)
	return testing.AllocsPerRun(100, func() { partial = a.Merge(partial, a.Of(value)) })
}

func TestValuesAllocateNothing(t *testing.T) {
	for name, count := range map[string]float64{
		"Sum":           allocations(agg.Sum[int](), 1),
		"FloatSum":      allocations(agg.FloatSum[float64](), 0.1),
		"Stats":         allocations(agg.Stats[int64](), math.MaxInt64),
		"Top":           allocations(agg.Top(10, score), entry{}),
		"CountDistinct": allocations(agg.CountDistinct[string](), strings.Repeat("long", 20)),
		"Both":          allocations(agg.Both(agg.Count[entry](), agg.On(score, agg.Mean[float64]())), entry{Score: 0.1}),
	} {
		if count > 0 {
			t.Errorf("%s allocates %v times for each value", name, count)
		}
	}
}
