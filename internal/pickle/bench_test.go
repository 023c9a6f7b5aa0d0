package pickle

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func BenchmarkParsePairs(b *testing.B) {
	const pairs = 1500
	r, batch := rand.New(rand.NewPCG(1, 1)), []byte(BeginList)
	for range pairs {
		batch = append(AppendStr(batch, strings.Repeat("a", 1+r.IntN(12))), opBinInt1, 1, opTuple2)
	}
	batch = append(batch, EndList...)
	var parser Parser
	for b.Loop() {
		all, _ := parser.Parse(batch)
		var total int64
		for v := all.First().First(); v.Kind() != 0; v = v.Next() {
			_, value, _ := v.Pair()
			n, _ := value.Int()
			total += n
		}
		if total != pairs {
			b.Fatal(total)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*pairs), "ns/pair")
}
