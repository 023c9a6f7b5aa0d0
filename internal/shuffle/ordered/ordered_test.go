package ordered

import (
	"bytes"
	"cmp"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

type celsius float32

type key struct {
	Flag  bool
	Name  string
	Rank  int64 `tuskless:"desc"`
	Heat  celsius
	Tag   []byte `tuskless:"desc"`
	Path  []string
	Pair  [2]uint64
	Bytes [2]byte
	Rest  []byte
}

func compareKeys(a, b key) int {
	bit := map[bool]int{true: 1}
	return cmp.Or(
		bit[a.Flag]-bit[b.Flag], cmp.Compare(a.Name, b.Name), cmp.Compare(b.Rank, a.Rank), cmp.Compare(a.Heat, b.Heat),
		bytes.Compare(b.Tag, a.Tag), slices.Compare(a.Path, b.Path), slices.Compare(a.Pair[:], b.Pair[:]),
		bytes.Compare(a.Bytes[:], b.Bytes[:]), bytes.Compare(a.Rest, b.Rest),
	)
}

func randomKey(random *rand.Rand) key {
	text := func() []byte {
		b := []byte{}
		for range random.IntN(4) {
			b = append(b, "\x00\x01\x02a\xfe\xff"[random.IntN(6)])
		}
		return b
	}
	k := key{
		Flag: random.IntN(2) == 0, Name: string(text()), Rank: int64(random.Uint64()) >> random.IntN(64),
		Heat: celsius(random.NormFloat64()), Tag: text(), Pair: [2]uint64{random.Uint64() >> random.IntN(64), 7},
		Bytes: [2]byte{byte(random.IntN(2))}, Rest: text(),
	}
	for range random.IntN(3) {
		k.Path = append(k.Path, string(text()))
	}
	return k
}

func TestBytesCompareAsValuesDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	appendKey, decode := Appender[key](), Decoder[key]()
	for range 20_000 {
		a, b := randomKey(random), randomKey(random)
		// Later fields decide only when the earlier ones tie.
		for i := range random.IntN(10) {
			reflect.ValueOf(&b).Elem().Field(i).Set(reflect.ValueOf(a).Field(i))
		}
		encoded := appendKey(nil, a)
		if got, want := bytes.Compare(encoded, appendKey(nil, b)), compareKeys(a, b); got != want {
			t.Fatalf("%+v against %+v: bytes give %d, values %d", a, b, got, want)
		}
		if got := decode(encoded); compareKeys(got, a) != 0 {
			t.Fatalf("%+v came back as %+v", a, got)
		}
	}
}

func checkAscending[T comparable](t *testing.T, values ...T) {
	t.Helper()
	appendValue, decode := Appender[T](), Decoder[T]()
	var before []byte
	for _, value := range values {
		encoded := appendValue(nil, value)
		if bytes.Compare(before, encoded) >= 0 || decode(encoded) != value {
			t.Errorf("%v is %x after %x, and comes back as %v", value, encoded, before, decode(encoded))
		}
		before = encoded
	}
}

func TestEdges(t *testing.T) {
	checkAscending[int64](t, math.MinInt64, -257, -256, -17, -16, -1, 0, 223, 224, 255, 256, math.MaxInt64)
	checkAscending[int8](t, -128, -17, 0, 127)
	checkAscending[uint64](t, 0, 224, math.MaxInt64, math.MaxInt64+1, math.MaxUint64)
	checkAscending(t, math.Inf(-1), -1, math.Copysign(0, -1), 0, math.SmallestNonzeroFloat64, math.Inf(1))
	type stamped struct {
		time.Time
		Count int
	}
	day := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	checkAscending(t, stamped{day, 1}, stamped{day, 2}, stamped{day.Add(1), 0})
}

func TestLongSliceOfDescendingFields(t *testing.T) {
	type entry struct {
		Score int `tuskless:"desc"`
		Name  string
	}
	type ranking struct {
		Up   []entry
		Down []entry `tuskless:"desc"`
	}
	var entries []entry
	for i := range 100_000 {
		entries = append(entries, entry{i, "a\x00" + strconv.Itoa(i)})
	}
	if got := Cloner[ranking]()(ranking{entries, entries}); !slices.Equal(got.Up, entries) || !slices.Equal(got.Down, entries) {
		t.Error("the entries came back changed")
	}
}

func TestClonesAndStringsOutliveTheirBytes(t *testing.T) {
	type record struct {
		Bytes []byte
		Text  string
	}
	clone := Cloner[record]()
	original := record{[]byte("ab"), "cd"}
	first := clone(original)
	original.Bytes[0] = 'x'
	clone(record{[]byte("12"), "34"})
	if string(first.Bytes) != "ab" || first.Text != "cd" {
		t.Errorf("the clone became %q", first)
	}
}

func TestTypesWithNoEncoding(t *testing.T) {
	type tree struct{ Children []tree }
	type list struct{ Next *list }
	type trie map[byte]trie
	for want, err := range map[string]error{
		"interface {} has no encoding":      Check[map[string]any](),
		"field P: chan int has no encoding": Check[struct{ P *chan int }](),
		"field hidden is not exported":      Check[struct{ hidden int }](),
		"[]ordered.tree holds itself":       Check[tree](),
		"*ordered.list holds itself":        Check[list](),
		"ordered.trie holds itself":         Check[trie](),
		`the tag "down"`: Check[struct {
			N int `tuskless:"down"`
		}](),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestHashesOfNumbersAreHadoops(t *testing.T) {
	if got := Hasher[int32]()(Encoder[int32]()(-5)); got != -5 {
		t.Errorf("IntWritable -5 hashes to %d", got)
	}
	if got := Hasher[int64]()(Encoder[int64]()(1<<32 + 9)); got != 9 {
		t.Errorf("LongWritable 2^32+9 hashes to %d", got)
	}
	if got := Hasher[float64]()(Encoder[float64]()(math.NaN())); got != 0 {
		t.Errorf("DoubleWritable NaN hashes to %x", got)
	}
	if got := Hasher[float64]()(Encoder[float64]()(0.1)); uint32(got) != 0x9999999a {
		t.Errorf("DoubleWritable 0.1 hashes to %x", got)
	}
}

// The same bytes are wanted with and without the tag purego.
func TestNumbersInValuesArePacked(t *testing.T) {
	type lists struct {
		Small  []int16
		Floats []float32 `tuskless:"desc"`
		None   []int
	}
	value := lists{[]int16{-2, 258}, []float32{1}, nil}
	encoded := Encoder[lists]()(value)
	if want := "\x02\x1a\xfe\xff\x02\x01" + "\xfd\xe6\xff\xff\x7f\xc0" + "\x00"; string(encoded) != want {
		t.Errorf("got %q, want %q", encoded, want)
	}
	if got := Decoder[lists]()(encoded); !reflect.DeepEqual(got, value) {
		t.Errorf("%v came back as %v", value, got)
	}
}
