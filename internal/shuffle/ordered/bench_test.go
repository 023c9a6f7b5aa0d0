package ordered

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"example.com/tuskless/exact"
)

type sale struct {
	Shop  string
	Item  int32
	Price float64
}

func BenchmarkCoders(b *testing.B) {
	word := func(n int) string { return "w" + strconv.Itoa(n) }
	benchmark(b, "string", word)
	benchmark(b, "bytes", func(n int) []byte { return []byte(word(n)) })
	benchmark(b, "int", func(n int) int { return n })
	benchmark(b, "int32", func(n int) int32 { return int32(n) })
	benchmark(b, "uint32", func(n int) uint32 { return uint32(n) })
	benchmark(b, "int64", func(n int) int64 { return int64(n) })
	benchmark(b, "float64", func(n int) float64 { return float64(n) / 7 })
	benchmark(b, "empty", func(int) struct{} { return struct{}{} })
	benchmark(b, "struct", func(n int) sale { return sale{word(n), int32(n), 1.5} })
	benchmark(b, "sum", func(n int) exact.Sum { return exact.Of(float64(n) / 7) })
	benchmark(b, "3strings", func(n int) []string { return []string{word(n), "b", "c"} })
	benchmark(b, "10int32s", func(n int) (list []int32) {
		for i := range 10 {
			list = append(list, int32(n*(i+1)%1e6))
		}
		return list
	})
}

func benchmark[T any](b *testing.B, name string, valueOf func(n int) T) {
	var values [1024]T
	var encoded [len(values)][]byte
	random := rand.New(rand.NewPCG(1, 2))
	for i := range values {
		values[i] = valueOf(random.IntN(1e6))
		encoded[i] = KeyAppender[T]()(nil, values[i])
	}
	b.Run(name+"/encode", func(b *testing.B) {
		encode := KeyEncoder[T]()
		for i := range b.N {
			encode(values[i%len(values)])
		}
	})
	b.Run(name+"/decode", func(b *testing.B) {
		decode := OwningDecoder[T]()
		for i := range b.N {
			decode(encoded[i%len(values)])
		}
	})
	b.Run(name+"/make", func(b *testing.B) {
		for b.Loop() {
			OwningDecoder[T]()
		}
	})
}
