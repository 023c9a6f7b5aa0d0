package pickle

import (
	"math/rand/v2"
	"strings"
	"testing"
)

const pairs = 1500

func wordsAndOnes() []byte {
	r, batch := rand.New(rand.NewPCG(1, 1)), []byte("\x80\x03"+BeginList)
	for range pairs {
		batch = append(AppendStr(batch, strings.Repeat("a", 1+r.IntN(12))), opBinInt1, 1, opTuple2)
	}
	return append(batch, EndList+Stop...)
}

func BenchmarkCounts(b *testing.B) {
	batch := wordsAndOnes()
	var counts Counts
	for b.Loop() {
		if !counts.Read(batch) {
			b.Fatal("refused")
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*pairs), "ns/pair")
}

func BenchmarkParsePairs(b *testing.B) {
	batch := wordsAndOnes()
	var key []byte
	var parser Parser
	for b.Loop() {
		all, _ := parser.Parse(batch)
		var total int64
		for v := all.First().First(); v.Kind() != 0; v = v.Next() {
			word, value, _ := v.Pair()
			key, _ = AppendKey(key[:0], word)
			n, _ := value.Int()
			total += n
		}
		if total != pairs {
			b.Fatal(total)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*pairs), "ns/pair")
}
