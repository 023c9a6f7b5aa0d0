package exact

import (
	"encoding/json"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
)

// reference adds finite numbers with so many bits that only the result is rounded.
func reference(numbers []float64) float64 {
	total := new(big.Float).SetPrec(2200)
	for _, x := range numbers {
		total.Add(total, big.NewFloat(x))
	}
	nearest, _ := total.Float64()
	return nearest
}

func encoded(t testing.TB, s Sum) []byte {
	data, err := s.AppendBinary(nil)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// sumAnyhow adds in a random order and grouping, and encodes some subtotals on the way.
func sumAnyhow(t *testing.T, random *rand.Rand, numbers []float64) Sum {
	sums := []Sum{{}}
	for _, x := range numbers {
		sums = append(sums, Of(x))
	}
	for len(sums) > 1 {
		i := random.IntN(len(sums))
		taken := sums[i]
		sums[i], sums = sums[len(sums)-1], sums[:len(sums)-1]
		if random.IntN(2) == 0 {
			if err := taken.UnmarshalBinary(encoded(t, taken)); err != nil {
				t.Fatal(err)
			}
		}
		i = random.IntN(len(sums))
		sums[i] = sums[i].Plus(taken)
	}
	return sums[0]
}

func same(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

func TestEdges(t *testing.T) {
	const most, least = math.MaxFloat64, math.SmallestNonzeroFloat64
	inf, nan := math.Inf(1), math.NaN()
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		want    float64
		numbers []float64
	}{
		{0, nil},
		{0, []float64{math.Copysign(0, -1)}},
		{0, []float64{-1e300, 1e-300, 1e300, -1e-300}},
		{1, []float64{1e100, 1, -1e100}},
		{1, []float64{1, 0x1p-53}},
		{1 + 0x1p-51, []float64{1 + 0x1p-52, 0x1p-53}},
		{1 + 0x1p-52, []float64{1, 0x1p-53, 0x1p-100}},
		{1 + 0x1p-52, []float64{1, 0x1p-53, 0x1p-180}},
		{1 + 0x1p-52, []float64{1, 0x1p-53, least}},
		{-least, []float64{most, -least, -most}},
		{0x1p-1022 - least, []float64{0x1p-1022, -least}},
		{most, []float64{most, most, -most}},
		{most, []float64{most, 0x1p970, -least}},
		{inf, []float64{most, 0x1p970}},
		{-inf, []float64{-most, -most, least}},
		{inf, []float64{inf, -most, -most, inf}},
		{-inf, []float64{-inf, 1}},
		{nan, []float64{inf, 1, -inf}},
		{nan, []float64{nan, 1}},
	} {
		for range 20 {
			if got := sumAnyhow(t, random, c.numbers).Float64(); !same(got, c.want) {
				t.Fatalf("the sum of %x is %x, want %x", c.numbers, got, c.want)
			}
		}
	}
}

func TestAnyOrderGivesTheNearestFloat(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		span := []int{1, 60, 140, 195, 2100}[random.IntN(5)]
		lowest := []int{minExponent, -60, 972 - span}[random.IntN(3)]
		var numbers []float64
		for range random.IntN(20) {
			// Short mantissas make ties, and full ones make carries.
			mantissa := []int64{1, 1<<53 - 1, random.Int64N(1 << 53)}[random.IntN(3)] * (1 - 2*random.Int64N(2))
			x := math.Ldexp(float64(mantissa), min(lowest+random.IntN(span), 971))
			if numbers = append(numbers, x); random.IntN(3) == 0 {
				numbers = append(numbers, -x)
			}
		}
		if got, want := sumAnyhow(t, random, numbers).Float64(), reference(numbers); !same(got, want) {
			t.Fatalf("the sum of %x is %x, want %x", numbers, got, want)
		}
		total, n := new(big.Rat), 1+random.Int64N(9)
		for _, x := range numbers {
			total.Add(total, new(big.Rat).SetFloat64(x))
		}
		want, _ := total.Quo(total, big.NewRat(n, 1)).Float64()
		if got := sumAnyhow(t, random, numbers).Over(n); got != want {
			t.Fatalf("the sum of %x over %d is %x, want %x", numbers, n, got, want)
		}
	}
}

func TestDoublingOverflowsAndChangesNoCopy(t *testing.T) {
	for _, x := range []float64{-1, 1, 0.1, -0.1} {
		sums := []Sum{Of(x)}
		for i := range 1100 {
			sums = append(sums, sums[i].Plus(sums[i]))
		}
		for i, sum := range sums {
			if got, want := sum.Float64(), math.Ldexp(x, i); got != want {
				t.Fatalf("%v doubled %d times is %v, want %v", x, i, got, want)
			}
		}
	}
}

func TestOrdinarySumsAllocateNothing(t *testing.T) {
	buffer := make([]byte, 0, 32)
	var total Sum
	allocations := testing.AllocsPerRun(100, func() {
		for _, x := range []float64{1e-4 / 3, -0.1, 0, 1e7 / 3} {
			buffer, _ = total.Plus(Of(x)).AppendBinary(buffer[:0])
			if err := total.UnmarshalBinary(buffer); err != nil || total.Float64() == 0 {
				t.Fatal(total, err)
			}
		}
	})
	if allocations > 0 {
		t.Errorf("got %v allocations", allocations)
	}
	total = total.Plus(Of(1e-300)).Plus(Of(1))
	if allocations := testing.AllocsPerRun(100, func() { total = total.Plus(Of(0.1)) }); allocations > 0 {
		t.Errorf("got %v allocations after an outlier", allocations)
	}
}

func TestEncodings(t *testing.T) {
	for x, want := range map[float64]int{0: 8, -math.MaxFloat64: 8} {
		if got := len(encoded(t, Of(x))); got != want {
			t.Errorf("%v takes %d bytes, want %d", x, got, want)
		}
	}
	for _, bad := range []string{"", "\x01", "\x00\x00", "\x02\x00\x01", "\x01\xff\x7f\x01", "\x01\xfe\x7f\x01", strings.Repeat("\xff", 16)} {
		if err := new(Sum).UnmarshalBinary([]byte(bad)); err == nil {
			t.Errorf("decoded %q", bad)
		}
	}
	if got, err := json.Marshal([]Sum{Of(1.5)}); string(got) != "[1.5]" {
		t.Errorf("the JSON is %s (%v)", got, err)
	}
}

func FuzzUnmarshalBinary(f *testing.F) {
	f.Add(encoded(f, Of(0.1)))
	f.Add(encoded(f, Of(-1e300).Plus(Of(1e-300))))
	f.Fuzz(func(t *testing.T, data []byte) {
		var sum, again Sum
		if sum.UnmarshalBinary(data) != nil {
			return
		}
		if err := again.UnmarshalBinary(encoded(t, sum)); err != nil || !same(again.Plus(sum).Float64(), 2*sum.Float64()) {
			t.Errorf("%v came back as %v (%v)", sum, again, err)
		}
	})
}

func BenchmarkSum(b *testing.B) {
	random := rand.New(rand.NewPCG(5, 6))
	var ordinary, wide [1024]float64
	for i := range ordinary {
		ordinary[i] = random.NormFloat64()
		wide[i] = math.Ldexp(ordinary[i], random.IntN(2000)-1000)
	}
	for name, numbers := range map[string]*[1024]float64{"add": &ordinary, "add wide": &wide} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			var total Sum
			for i := 0; b.Loop(); i++ {
				total = total.Plus(Of(numbers[i%len(numbers)]))
			}
		})
	}
	b.Run("encode and decode", func(b *testing.B) {
		b.ReportAllocs()
		var buffer []byte
		var sum Sum
		for i := 0; b.Loop(); i++ {
			buffer, _ = Of(ordinary[i%len(ordinary)]).AppendBinary(buffer[:0])
			if err := sum.UnmarshalBinary(buffer); err != nil {
				b.Fatal(err)
			}
		}
	})
}
