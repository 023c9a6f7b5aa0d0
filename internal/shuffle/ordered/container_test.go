package ordered

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"
)

type (
	day    time.Time
	amount big.Int
	node   int32
)

// A kind makes random values, with many ties, and says how they compare.
type kind[T any] struct {
	random  func(*rand.Rand) T
	compare func(a, b T) int
}

func oneOf[T any](compare func(a, b T) int, values ...T) kind[T] {
	return kind[T]{func(r *rand.Rand) T { return values[r.IntN(len(values))] }, compare}
}

func pointerTo[T any](k kind[T]) kind[*T] {
	return kind[*T]{
		func(r *rand.Rand) *T { return []*T{nil, new(k.random(r))}[min(r.IntN(4), 1)] },
		func(a, b *T) int {
			switch {
			case a == b:
				return 0
			case a == nil:
				return -1
			case b == nil:
				return 1
			}
			return k.compare(*a, *b)
		},
	}
}

func sliceOf[T any](k kind[T]) kind[[]T] {
	return kind[[]T]{
		func(r *rand.Rand) (list []T) {
			for range r.IntN(5) {
				list = append(list, k.random(r))
			}
			return list
		},
		func(a, b []T) int { return slices.CompareFunc(a, b, k.compare) },
	}
}

func mapOf[K cmp.Ordered, V any](key kind[K], value kind[V]) kind[map[K]V] {
	return kind[map[K]V]{
		func(r *rand.Rand) map[K]V {
			m := map[K]V{}
			for range r.IntN(4) {
				m[key.random(r)] = value.random(r)
			}
			return m
		},
		func(a, b map[K]V) int {
			return slices.CompareFunc(slices.Sorted(maps.Keys(a)), slices.Sorted(maps.Keys(b)), func(i, j K) int {
				if i != j {
					return cmp.Compare(i, j)
				}
				return value.compare(a[i], b[j])
			})
		},
	}
}

type upAndDown[T any] struct {
	Up   T
	Down T `tuskless:"desc"`
	Last T
}

// checkKind checks T alone, and in each place of a struct.
func checkKind[T any](t *testing.T, k kind[T]) {
	checkOrder(t, k)
	checkOrder(t, kind[upAndDown[T]]{
		func(r *rand.Rand) upAndDown[T] {
			return upAndDown[T]{k.random(rand.New(rand.NewPCG(r.Uint64N(2), 0))), k.random(r), k.random(r)}
		},
		func(a, b upAndDown[T]) int {
			return cmp.Or(k.compare(a.Up, b.Up), k.compare(b.Down, a.Down), k.compare(a.Last, b.Last))
		},
	})
}

func checkOrder[T any](t *testing.T, k kind[T]) {
	t.Run(reflect.TypeFor[T]().String(), func(t *testing.T) {
		random := rand.New(rand.NewPCG(3, 4))
		appendKey, decode, clone := KeyAppender[T](), OwningDecoder[T](), Cloner[T]()
		var originals, copies []T
		for range 500 {
			a, b := k.random(random), k.random(random)
			encoded := appendKey(nil, a)
			if got, want := bytes.Compare(encoded, appendKey(nil, b)), k.compare(a, b); got != want {
				t.Fatalf("%+v against %+v: bytes give %d, values %d", a, b, got, want)
			}
			originals, copies = append(originals, a, b), append(copies, decode(encoded), clone(b))
			clear(encoded)
		}
		for i, original := range originals {
			if k.compare(original, copies[i]) != 0 {
				t.Fatalf("%+v came back as %+v", original, copies[i])
			}
		}
	})
}

func TestEveryKindSortsAndComesBack(t *testing.T) {
	texts := oneOf(cmp.Compare[string], "", "\x00", "\x01", "a", "a\x00", "\xff")
	blobs := oneOf(bytes.Compare, nil, []byte{0}, []byte{1, 0}, []byte{255})
	ints := oneOf(cmp.Compare[int64], math.MinInt64, -1<<40, -257, -17, -16, 0, 223, 224, 1<<16, math.MaxInt64)
	floats := oneOf(cmp.Compare[float64], math.Inf(-1), -1.5, math.Copysign(0, -1), 0, 1e300)
	nodes := oneOf(cmp.Compare[node], math.MinInt32, -1, 0, 1000, math.MaxInt32)
	bigs := kind[big.Int]{
		func(r *rand.Rand) (n big.Int) {
			return *n.Lsh(big.NewInt(r.Int64N(7)-3), []uint{0, 7, 63, 64, 130, 2000}[r.IntN(6)])
		},
		func(a, b big.Int) int { return a.Cmp(&b) },
	}
	days := kind[day]{
		func(r *rand.Rand) day {
			year, zone := []int{-50_000, -1, 0, 1, 1969, 2026, 50_000}[r.IntN(7)], time.FixedZone("", 1801*(r.IntN(3)-1))
			return day(time.Date(year, 1, 1, 0, 0, 0, r.IntN(2), time.UTC).In(zone))
		},
		func(a, b day) int { return time.Time(a).Compare(time.Time(b)) },
	}
	checkKind(t, ints)
	checkKind(t, floats)
	checkKind(t, bigs)
	checkKind(t, days)
	checkKind(t, pointerTo(kind[amount]{
		func(r *rand.Rand) amount { return amount(bigs.random(r)) },
		func(a, b amount) int { return (*big.Int)(&a).Cmp((*big.Int)(&b)) },
	}))
	checkKind(t, pointerTo(texts))
	checkKind(t, pointerTo(pointerTo(blobs)))
	checkKind(t, sliceOf(ints))
	checkKind(t, sliceOf(oneOf(cmp.Compare[uint64], 0, 224, math.MaxInt64+1, math.MaxUint64)))
	checkKind(t, sliceOf(floats))
	checkKind(t, sliceOf(nodes))
	checkKind(t, sliceOf(sliceOf(blobs)))
	checkKind(t, sliceOf(pointerTo(bigs)))
	checkKind(t, sliceOf(oneOf(func(_, _ struct{}) int { return 0 }, struct{}{})))
	checkKind(t, mapOf(texts, pointerTo(days)))
	checkKind(t, mapOf(nodes, mapOf(texts, sliceOf(floats))))
}

func TestEmptyMapIsNilOnlyInKeys(t *testing.T) {
	type set = map[int]bool
	if clone := Cloner[set](); clone(nil) != nil || clone(set{}) == nil {
		t.Error("a value changed between nil and empty")
	}
	if appendKey := KeyAppender[set](); !bytes.Equal(appendKey(nil, nil), appendKey(nil, set{})) {
		t.Error("nil and empty are two keys")
	}
}

// A descendingByte is a number with an encoding of its own.
type descendingByte uint8

func (b descendingByte) AppendBinary(dst []byte) ([]byte, error) { return append(dst, ^byte(b)), nil }
func (b *descendingByte) UnmarshalBinary(src []byte) error       { *b = descendingByte(^src[0]); return nil }

func TestNumbersInSlicesUseTheirOwnMethods(t *testing.T) {
	checkKind(t, sliceOf(oneOf(func(a, b descendingByte) int { return cmp.Compare(b, a) }, 0, 1, 254, 255)))
}
