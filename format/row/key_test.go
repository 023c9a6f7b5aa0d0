package row_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/tuskless/format/row"
)

func drawn[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// keyValue has few digits and letters, so that many values tie or start alike.
func keyValue(r *rand.Rand) row.Value {
	run := func(letters string) (text string) {
		for range r.IntN(4) {
			text += string(letters[r.IntN(len(letters))])
		}
		return text
	}
	number := drawn(r, "", "-") + drawn(r, "0", "1"+run("019")) + drawn(r, "", ".0", "."+run("019")+"1") + drawn(r, "", "", "e1", "e-1", "e125", "e126", "e-128", "e-129", "e300")
	small := int64(r.IntN(5) - 2)
	return drawn(r,
		row.Value{Kind: drawn(r, row.Absent, row.Null, row.Cell)},
		row.Value{Kind: row.Bool, Int: small & 1},
		row.IntValue(drawn(r, small, small*10, math.MinInt64, math.MaxInt64)),
		row.FloatValue(drawn(r, float64(small)/10, float64(small), 1e300, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.NaN())),
		row.Float32Value(float32(small)/10),
		row.Value{Kind: drawn(r, row.Number, row.Number, row.Cell, row.Text), Data: []byte(number)},
		row.Value{Kind: drawn(r, row.Text, row.Cell, row.Bytes), Data: []byte(run("\x00\x01\x02a"))},
		row.Value{Kind: drawn(r, row.Date, row.Clock), Int: small + 2},
		row.Value{Kind: row.Time, Int: small * 86400, Nanos: drawn[int32](r, 0, 999_999_999)},
		row.Value{Kind: row.List, Data: []byte(drawn(r, "[]", "[1]"))},
		row.Value{Kind: row.Object, Data: []byte(drawn(r, "{}", `{"a":1}`))},
	)
}

// A rank is what orders a value, in this order.
type rank struct {
	class  int
	number *big.Rat
	text   string
}

const numberClass, textClass, nullClass = 3, 8, 99

func rankOf(v row.Value, by row.Comparison) (_ rank, ok bool) {
	zero, isText := new(big.Rat), v.Kind == row.Text || v.Kind == row.Cell
	isNumber := v.Kind >= row.Int && v.Kind <= row.Number
	var number *big.Rat
	if isNumber || isText {
		number, _ = new(big.Rat).SetString(v.String())
	}
	switch {
	case v.IsNull() || v.Kind == row.Cell && len(v.Data) == 0:
		return rank{nullClass, zero, ""}, true
	case by == row.ByText && isNumber && number != nil:
		places, _ := number.FloatPrec()
		return rank{textClass, zero, number.FloatString(places)}, true
	case by == row.ByText || by == row.ByType && isText:
		return rank{textClass, zero, v.String()}, true
	case number != nil:
		return rank{numberClass, number, ""}, true
	case isNumber && math.IsNaN(v.Float()):
		return rank{numberClass + 2, zero, ""}, true
	case isNumber:
		return rank{numberClass + cmp.Compare(v.Float(), 0), zero, ""}, true
	case v.Kind == row.Date || v.Kind == row.Time:
		return rank{6, big.NewRat(v.Time().UnixNano(), 1), ""}, by == row.ByType
	}
	class := map[row.Kind]int{row.Bool: 1, row.Clock: 7, row.Bytes: 9, row.List: 10, row.Object: 11}[v.Kind]
	return rank{class, big.NewRat(v.Int, 1), string(v.Data)}, by == row.ByType
}

func TestKeysCompareAsTheirValuesDo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, by := range []row.Comparison{row.ByType, row.ByText, row.ByNumber} {
		for _, reversed := range []bool{false, true} {
			var values []row.Value
			var ranks []rank
			var keys [][]byte
			for range 500 {
				v := keyValue(r)
				key, err := row.AppendKey(slices.Grow([]byte("\x00before"), r.IntN(40)), &v, by, reversed)
				if rank, ok := rankOf(v, by); ok != (err == nil) {
					t.Fatalf("comparison %d of %q, of kind %d: the error is %v", by, v, v.Kind, err)
				} else if ok {
					checkCut(t, v, rank, key[len("\x00before"):], reversed)
					values, ranks, keys = append(values, v), append(ranks, rank), append(keys, key)
				}
			}
			for i, a := range ranks {
				for j, b := range ranks {
					want := cmp.Or(cmp.Compare(a.class, b.class), a.number.Cmp(b.number), strings.Compare(a.text, b.text))
					if reversed && a.class != nullClass && b.class != nullClass {
						want = -want
					}
					// If no key starts another, what follows them cannot change their order.
					if got := bytes.Compare(keys[i], keys[j]); got != want || got != 0 && bytes.HasPrefix(keys[i], keys[j]) {
						t.Fatalf("comparison %d, reversed %v: %q and %q have the keys %x and %x, want the order %d", by, reversed, values[i], values[j], keys[i], keys[j], want)
					}
				}
			}
		}
	}
}

func checkCut(t *testing.T, v row.Value, r rank, key []byte, reversed bool) {
	if reversed {
		return
	}
	want := map[int]row.Kind{textClass: row.Text, nullClass: row.Null}[r.class]
	if got, rest := row.CutKey(slices.Concat(key, []byte("\x00after"))); string(rest) != "\x00after" || got.Kind != want || want == row.Text && got.String() != r.text {
		t.Fatalf("the key %x of %q is cut into %q, of kind %d, and %q", key, v, got, got.Kind, rest)
	}
}

func TestPlainNumbersHaveTheKeysOfTheirOtherSpellings(t *testing.T) {
	r := rand.New(rand.NewPCG(11, 12))
	for range 20000 {
		text := fmt.Sprint(drawn(r, "", "-"), r.Int64N(1<<r.IntN(62))*drawn[int64](r, 1, 1, 0), drawn(r, "", "0", "000"), drawn(r, "", fmt.Sprintf(".%03d", r.IntN(2000))))
		text = strings.ReplaceAll(text, " ", "")
		got, _ := row.AppendKey(nil, &row.Value{Kind: row.Cell, Data: []byte(text)}, row.ByNumber, false)
		if want, err := row.AppendKey(nil, &row.Value{Kind: row.Cell, Data: []byte(text + "e0")}, row.ByNumber, false); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("%s has the key %x, want %x, %v", text, got, want, err)
		}
	}
}

func TestANumberWithAnEndlessExponentHasNoKey(t *testing.T) {
	for _, text := range []string{"1e99999999999", "1e-99999999999"} {
		if key, err := row.AppendKey(nil, &row.Value{Kind: row.Cell, Data: []byte(text)}, row.ByNumber, false); err == nil {
			t.Errorf("%s has the key %x", text, key)
		}
	}
}

func TestPackedRowsComeBackTheSame(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	shapes := [][]string{nil, {}, {""}, {"a", "b"}, {"a", "b"}, {"b", "a"}, {strings.Repeat("long", 50)}}
	for i := range 100 { // more than a Packer remembers
		shapes = append(shapes, []string{"a", fmt.Sprint(i)})
	}
	for _, usual := range [][]string{nil, {"a", "b"}} {
		packer, unpacker := row.Packer{Usual: usual}, row.Packer{Usual: usual}
		for range 3000 {
			want := row.Row{Names: drawn(r, drawn(r, shapes[:7]...), drawn(r, shapes...))}
			for range want.Names {
				want.Values = append(want.Values, drawn(r, keyValue(r), keyValue(r), row.TextValue(strings.Repeat("x", 126+r.IntN(4)))))
			}
			got := unpacker.Unpack(packer.Append([]byte{9}, &want)[1:])
			if !slices.Equal(got.Names, want.Names) || !slices.EqualFunc(got.Values, want.Values, func(a, b row.Value) bool {
				return a.Kind == b.Kind && a.Int == b.Int && a.Nanos == b.Nanos && bytes.Equal(a.Data, b.Data)
			}) {
				t.Fatalf("%v came back as %v", want, got)
			}
		}
	}
}

func TestPickerFindsWhatGetDoes(t *testing.T) {
	r, paths := rand.New(rand.NewPCG(5, 6)), []string{"a", "b.a", "a.a", "c", "b.a"}
	shapes, picker := [][]string{nil, {"a"}, {"b", "a"}, {"b.a", "b"}, paths}, row.NewPicker(paths)
	for range 2000 {
		from := row.Row{Names: drawn(r, shapes...)}
		for range from.Names {
			from.Values = append(from.Values, drawn(r, keyValue(r), row.Value{Kind: row.List, Data: fmt.Appendf(nil, `[{"a":%d},2]`, r.IntN(99))}))
		}
		for i, got := range picker.Pick(&from).Values {
			if want := from.Get(paths[i]); got.Kind != want.Kind || got.String() != want.String() {
				t.Fatalf("%s of %v is %v, want %v", paths[i], from, got, want)
			}
		}
	}
}

func ExampleAppendKey() {
	nine, ten := row.Value{Kind: row.Cell, Data: []byte("9.50")}, row.IntValue(10)
	for _, by := range []row.Comparison{row.ByNumber, row.ByText} {
		a, _ := row.AppendKey(nil, &nine, by, false)
		b, _ := row.AppendKey(nil, &ten, by, false)
		fmt.Println(bytes.Compare(a, b))
	}
	// Output:
	// -1
	// 1
}

func ExamplePacker() {
	packer := row.Packer{Usual: []string{"id", "name"}}
	packed := packer.Append(nil, &row.Row{Names: packer.Usual, Values: []row.Value{row.IntValue(7), row.TextValue("Bond")}})
	fmt.Println(len(packed), packer.Unpack(packed))
	// Output: 9 {"id":7,"name":"Bond"}
}

func ExamplePicker() {
	picker := row.NewPicker([]string{"car.make", "id"})
	fmt.Println(picker.Pick(&row.Row{Names: []string{"id", "car"}, Values: []row.Value{row.IntValue(7), {Kind: row.Object, Data: []byte(`{"make":"Aston"}`)}}}))
	// Output: {"car.make":"Aston","id":7}
}

func BenchmarkAppendKey(b *testing.B) {
	r, values := rand.New(rand.NewPCG(13, 14)), make([]row.Value, 1<<16)
	for i := range values {
		values[i] = row.Value{Kind: row.Cell, Data: fmt.Append(nil, r.Int64N(1<<r.IntN(40)))}
	}
	for name, by := range map[string]row.Comparison{"text": row.ByText, "number": row.ByNumber} {
		b.Run(name, func(b *testing.B) {
			var key []byte
			for i := 0; b.Loop(); i++ {
				key, _ = row.AppendKey(key[:0], &values[uint16(i)], by, false)
			}
		})
	}
}
