package exact

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

// Each total is n times a point halfway between two floats, give or take a little.
func TestOverNearTies(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		n := 1 + random.Int64N(1<<random.IntN(54))
		x := math.Ldexp(4*random.Float64()-2, []int{-1040, -1021, -1000, 0, 900}[random.IntN(5)])
		product, halfStep := float64(x*float64(n)), float64((math.Nextafter(x, 0)-x)*float64(n))/2
		nudge := math.Ldexp(halfStep*float64(random.IntN(3)-1), -45-random.IntN(15))
		numbers, total := []float64{product, math.FMA(x, float64(n), -product), halfStep, nudge}, new(big.Rat)
		for _, number := range numbers {
			total.Add(total, new(big.Rat).SetFloat64(number))
		}
		want, _ := total.Quo(total, big.NewRat(n, 1)).Float64()
		if got := sumAnyhow(t, random, numbers).Over(n); got != want {
			t.Fatalf("%x / %d = %x, want %x", numbers, n, got, want)
		}
	}
}

func TestOverAllocatesNothing(t *testing.T) {
	total := Of(0.1).Plus(Of(0.2))
	if allocations := testing.AllocsPerRun(10, func() { _ = total.Over(2) + total.Over(7) }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
