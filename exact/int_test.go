package exact_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"example.com/tuskless/exact"
)

func TestFloatsAddUpByUnitAsTheyDoInASum(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 3000 {
		var want, got exact.Sum
		counts, exponent := map[exact.Unit]exact.Int{}, r.IntN(2130)-1090
		for range 1 + r.IntN(20) {
			x := max(min(math.Ldexp(r.Float64()-0.5, exponent-r.IntN(12)), math.MaxFloat64), -math.MaxFloat64)
			count, unit := exact.InUnits(x)
			if back := unit.Times(exact.IntOf(count)).Float64(); back != x {
				t.Fatalf("%v comes back as %v", x, back)
			}
			want, counts[unit] = want.Plus(exact.Of(x)), counts[unit].Plus(exact.IntOf(count))
		}
		for unit, count := range counts {
			got = got.Plus(unit.Times(count))
		}
		if got.Float64() != want.Float64() || got.Over(64) != want.Over(64) {
			t.Fatalf("got %v, want %v", got.Float64(), want.Float64())
		}
	}
}

func ExampleInt() {
	total := exact.IntOf(math.MinInt64).Plus(exact.IntOf(-2))
	fmt.Println(total.Big(new(big.Int)))
	fmt.Println(total.Plus(exact.IntOf(math.MaxInt64)).Int64())
	// Output:
	// -9223372036854775810
	// -3 true
}
