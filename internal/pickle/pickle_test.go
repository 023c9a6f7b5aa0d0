package pickle

import (
	"bytes"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/tuskless/format/row"
)

// fromPython is [("a", 1), ["b", -300.5], {"k": (None, True, b"\xff", 2**64)}, {7}, date(1970, 1, 3)], as a worker pickles it.
const fromPython = "\x80\x03](X\x01\x00\x00\x00aK\x01\x86](X\x01\x00\x00\x00bG\xc0r\xc8\x00\x00\x00\x00\x00e" +
	"}X\x01\x00\x00\x00k(N\x88C\x01\xff\x8a\t\x00\x00\x00\x00\x00\x00\x00\x00\x01tscbuiltins\nset\n]K\x07a\x85R" +
	"ctuskless._codec\nrevive\nNX\x04\x00\x00\x00dateK\x02\x87Re."

func parse(t testing.TB, opcodes []byte) Value {
	all, err := new(Parser).Parse(opcodes)
	if err != nil {
		t.Fatalf("%q: %v", opcodes, err)
	}
	return all.First()
}

func TestRecordsStandAlone(t *testing.T) {
	v := parse(t, []byte(fromPython)).First()
	for _, want := range []string{"a\t1", `["b",-300.5]`, `{"k":[null,true,"/w==",18446744073709551616]}`, "a row cannot hold a set", "1970-01-03"} {
		got, err := AppendText(nil, parse(t, v.Opcodes()))
		if err != nil {
			got = []byte(err.Error())
		}
		if v = v.Next(); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if v.Kind() != 0 {
		t.Error("there is a record too many")
	}
}

// randomNumber returns one of several pickles of a number, which is often close to another.
func randomNumber(r *rand.Rand) (*big.Rat, []byte) {
	n := new(big.Rat).SetInt(new(big.Int).Lsh(big.NewInt(r.Int64N(3)-1), []uint{0, 53, 63, 1024}[r.IntN(4)]))
	n.Add(n, big.NewRat(r.Int64N(7)-3, []int64{1, 1, 2, 3, 7, 1e18}[r.IntN(6)]))
	switch f, exact := n.Float64(); {
	case exact && r.IntN(3) == 0:
		return n, AppendFloat(nil, f)
	case n.IsInt() && n.Num().IsInt64() && r.IntN(2) == 0:
		return n, AppendInt(nil, n.Num().Int64())
	case n.IsInt() && r.IntN(2) == 0:
		return n, AppendBigInt(nil, n.Num())
	}
	return n, AppendObject(nil, "fraction", n.String())
}

func TestNumberKeysCompareAsNumbers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	keyOf := func(opcodes []byte) []byte {
		key, err := AppendKey(nil, parse(t, opcodes))
		if err != nil {
			t.Fatal(err)
		}
		return key
	}
	infinity := keyOf(AppendFloat(nil, math.Inf(1)))
	for range 20_000 {
		a, pickledA := randomNumber(r)
		b, pickledB := randomNumber(r)
		keyA, keyB := keyOf(pickledA), keyOf(pickledB)
		if bytes.Compare(keyA, keyB) != a.Cmp(b) || a.Cmp(b) != 0 && bytes.HasPrefix(keyA, keyB) || bytes.Compare(keyA, infinity) >= 0 {
			t.Fatalf("%v and %v have the keys %x and %x", a, b, keyA, keyB)
		}
	}
}

func TestRowsComeBack(t *testing.T) {
	want := row.Row{Names: []string{"null", "int", "float", "decimal", "text", "bytes", "date", "time"}, Values: []row.Value{
		{Kind: row.Null}, row.IntValue(math.MinInt64), row.FloatValue(0.1), {Kind: row.Number, Data: []byte("1.10")}, row.TextValue("é"),
		{Kind: row.Bytes, Data: []byte{0xFF}}, {Kind: row.Date, Int: -3}, {Kind: row.Time, Int: -1, Nanos: 5},
	}}
	var maker RowMaker
	for _, fields := range []int{8, 3, 8, 0} {
		some := row.Row{Names: want.Names[8-fields:], Values: want.Values[8-fields:]}
		if got, err := maker.Row(parse(t, AppendRow(nil, some, nil))); err != nil || got.String() != some.String() {
			t.Errorf("%v comes back as %v, %v", some, got, err)
		}
	}
}

// Counts may refuse a batch, but must never read it in another way than a Parser.
func TestCountsAgreeWithTheParser(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	numbers := []string{"K\xff", "M\x01\xff", "J\xfe\xff\xff\xff", "J\x00\x00\x01\x00"}
	var counts Counts
	for range 50_000 {
		batch := []byte("\x80\x03" + BeginList)
		for range 1 + r.IntN(4) {
			batch = append(batch, []string{"", EndList + "("}[r.IntN(2)]...)
			batch = append(AppendStr(batch, "Ke(\x86X."[r.IntN(7):]), numbers[r.IntN(len(numbers))]+Pair...)
		}
		batch = append(batch, EndList+Stop...)
		if !counts.Read(batch) {
			t.Fatalf("%q is refused", batch)
		}
		at := r.IntN(len(batch))
		damage := []string{"", "\x00", "\x01", Pair, "K", "M", "J", "(", "]", "e", "K\x01" + Pair}
		if batch = slices.Replace(batch, at, at+r.IntN(2), []byte(damage[r.IntN(len(damage))])...); !counts.Read(batch) {
			continue
		}
		v := parse(t, batch).First()
		for gotKey, got := range counts.All() {
			key, value, _ := v.Pair()
			wantKey, _ := AppendKey(nil, key)
			if want, _ := value.Int(); got != want || !bytes.Equal(gotKey, wantKey) || !IsKeyEnough(wantKey, key) {
				t.Fatalf("%q has %q and %d, not %q and %d", batch, wantKey, want, gotKey, got)
			}
			v = v.Next()
		}
		if v.Kind() != 0 {
			t.Fatalf("%q has more pairs", batch)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(fromPython))
	f.Add([]byte("cbuiltins\nset\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		all, err := new(Parser).Parse(data)
		if err != nil || len(data) > 1000 {
			return
		}
		for v := all.First(); v.Kind() != 0; v = v.Next() {
			_, _ = new(RowMaker).Row(v)
			_, _ = AppendKey(nil, v)
			text, _ := AppendText(nil, v)
			if again, _ := AppendText(nil, parse(t, v.Opcodes())); !bytes.Equal(again, text) {
				t.Errorf("%q alone is %q", text, again)
			}
		}
	})
}
