package python

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"example.com/tuskless/exact"
	"example.com/tuskless/internal/pickle"
)

// The tests in python/tests run whole jobs, and need Python.

func TestSumsOfFloatsAreRoundedOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		var sum total
		var parser pickle.Parser
		want, around := new(big.Rat), r.IntN(2100)-1080
		for range 1 + r.IntN(5) {
			f := math.Ldexp(r.Float64()-0.5, min(around+r.IntN(60), 1024))
			count, unit := inUnits(f)
			times := exact.IntOf(count)
			doublings := r.IntN(50)
			for range doublings {
				times = times.Plus(times)
			}
			units, _ := parser.Parse(pickle.AppendFloat(nil, unit))
			if err := sum.add(times, units.First()); err != nil {
				t.Fatal(err)
			}
			want.Add(want, new(big.Rat).Mul(new(big.Rat).SetFloat64(f), big.NewRat(1<<doublings, 1)))
		}
		got, _ := parser.Parse(sum.append(nil))
		if nearest, _ := want.Float64(); got.First().Float() != nearest {
			t.Fatalf("got %v, want %v", got.First().Float(), nearest)
		}
	}
}
