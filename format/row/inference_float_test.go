package row

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestSurelyFitsFloatAgreesWithPrinting(t *testing.T) {
	random, settled := rand.New(rand.NewPCG(1, 2)), 0
	for range 100_000 {
		f := math.Ldexp(1+random.Float64()*float64(random.IntN(8)), random.IntN(80)-20)
		text := strconv.AppendFloat(nil, f, 'g', 16+random.IntN(5), 64)
		if last := &text[len(text)-1]; random.IntN(2) == 0 && *last < '9' {
			*last++
		}
		d, _ := parseDigits(text)
		if f, _ = strconv.ParseFloat(string(text), 64); d.surelyFitsFloat() {
			if settled++; !d.heldBy(f, 64) {
				t.Fatalf("%s does not fit a float64", text)
			}
		}
	}
	if settled < 20_000 {
		t.Errorf("only %d were settled", settled)
	}
}
