package jobs

import (
	"bytes"
	"iter"
	"math"
	"math/big"
	"strconv"
	"strings"

	"example.com/tuskless"
	"example.com/tuskless/exact"
	"example.com/tuskless/flow"
	"example.com/tuskless/format/catalog"
	"example.com/tuskless/format/row"
)

// finish makes a row of each group's bins.
func (g *grouper) finish(_ *tuskless.Task, bins iter.Seq[flow.Pair[[]byte, bin]], emit func(*row.Row)) error {
	to, _ := catalog.Lookup(g.in.To)
	packer, totals := row.Packer{Usual: g.By}, make([]total, len(g.series))
	result, comparisons := row.Row{Names: g.names}, g.comparisons()
	key, texts := []byte(nil), make([][]byte, len(g.By))
	flush := func() {
		for i, figure := range g.Figures {
			result.Values = append(result.Values, totals[g.seriesOf[i]].figure(figure.Measure))
		}
		emit(&result)
	}
	begun := false
	for b := range bins {
		place, form, group := cutBinKey(b.Value.Key)
		if !begun || !bytes.Equal(b.Key, key) {
			if begun {
				flush()
			}
			begun, key, result.Values = true, b.Key, append(result.Values[:0], packer.Unpack(group).Values...)
			for i := range result.Values {
				if v := &result.Values[i]; isMissing(v) {
					*v = row.Value{Kind: row.Null}
				} else if comparisons[i] == row.ByText && v.Kind != row.Cell && v.Kind != row.Text { // it is text in another file
					texts[i] = row.AppendText(texts[i][:0], *v)
					*v = row.Value{Kind: row.Text, Data: texts[i]}
				}
			}
			for i := range totals {
				totals[i].reset(g.series[i].extremes, to.Table != nil)
			}
		}
		totals[place].add(form, b.Value.Value)
	}
	if begun {
		flush()
	}
	return nil
}

// A total is what is known of one series in one group. It keeps its buffers from group to group.
type total struct {
	rows, values int64
	lastForm     []byte
	decimals     decimalSum
	floats       exact.Sum
	hasFloat     bool

	wantsExtremes bool
	asTyped       bool // whether the output can hold a number such as 007
	least, most   extreme
	key, text     []byte
}

type extreme struct {
	key   []byte
	value row.Value
}

func (t *total) reset(wantsExtremes, asTyped bool) {
	t.rows, t.values, t.lastForm, t.floats, t.hasFloat = 0, 0, nil, exact.Sum{}, false
	t.wantsExtremes, t.asTyped, t.least.key, t.most.key = wantsExtremes, asTyped, t.least.key[:0], t.most.key[:0]
	t.decimals.units.SetInt64(0)
	t.decimals.places = 0
}

func (t *total) add(form []byte, b tally) {
	switch t.rows += b.Count; form[0] {
	case nullForm:
		return
	case distinctForm:
		if !bytes.Equal(form, t.lastForm) {
			t.values, t.lastForm = t.values+1, form
		}
		return
	case scaledForm:
		t.decimals.addWide(b.High, b.Low, int(form[1]))
	case spelledForm:
		t.decimals.addSpelled(string(form[1:]), b.Count)
	default:
		t.floats, t.hasFloat = t.floats.Plus(b.Floats), true
	}
	if t.values += b.Count; t.wantsExtremes {
		t.offer(&t.least, -1, t.valueOf(form, b.Min))
		t.offer(&t.most, +1, t.valueOf(form, b.Max))
	}
}

// valueOf returns the number that a tally's Min or Max stands for. It is valid until the next call.
func (t *total) valueOf(form []byte, n int64) row.Value {
	var digits [20]byte
	switch f := math.Float64frombits(uint64(orderedBits(n))); {
	case form[0] == floatForm:
		return row.FloatValue(f)
	case form[0] == float32Form:
		return row.Float32Value(float32(f))
	case form[0] == spelledForm && t.asTyped:
		return row.Value{Kind: row.Cell, Data: form[1:]}
	case form[0] == spelledForm:
		number, _ := row.ParseDecimal(string(form[1:]))
		t.text, _ = number.AppendText(t.text[:0])
	case form[1] == 0:
		return row.IntValue(n)
	default:
		t.text = appendScaled(t.text[:0], strconv.AppendInt(digits[:0], n, 10), int(form[1]))
	}
	return row.Value{Kind: row.Number, Data: t.text}
}

// offer replaces an extreme by v, if v lies beyond it in the given direction.
func (t *total) offer(e *extreme, direction int, v row.Value) {
	t.key, _ = row.AppendKey(t.key[:0], v, row.ByNumber, false)
	if len(e.key) == 0 || bytes.Compare(t.key, e.key) == direction {
		v.Data = append(e.value.Data[:0], v.Data...)
		e.key, e.value = append(e.key[:0], t.key...), v
	}
}

func (t *total) figure(m Measure) row.Value {
	floats := t.floats
	if t.hasFloat {
		floats = floats.Plus(exact.Of(t.decimals.over(1)))
	}
	switch {
	case m == Count:
		return row.IntValue(t.rows)
	case m == Distinct:
		return row.IntValue(t.values)
	case t.values == 0:
		return row.Value{Kind: row.Null}
	case m == Min:
		return t.least.value
	case m == Max:
		return t.most.value
	case m == Sum && t.hasFloat:
		return row.FloatValue(floats.Float64())
	case m == Sum:
		return t.decimals.value()
	case t.hasFloat:
		return row.FloatValue(floats.Over(t.values))
	}
	return row.FloatValue(t.decimals.over(t.values))
}

// A decimalSum is units over ten to the power of places, which are the most that any term has.
type decimalSum struct {
	units  big.Int
	places int

	term, low    big.Int
	digits, text []byte
}

func (s *decimalSum) addWide(high int64, low uint64, places int) {
	s.term.Add(s.term.Lsh(s.term.SetInt64(high), 64), s.low.SetUint64(low))
	s.addTerm(places)
}

// addSpelled adds count times a number that is known to be valid.
func (s *decimalSum) addSpelled(text string, count int64) {
	number, _ := row.ParseDecimal(text)
	whole, fraction, _ := strings.Cut(number.String(), ".")
	if _, typed, _ := strings.Cut(strings.TrimSpace(text), "."); !strings.ContainsAny(text, "eE") && len(typed) <= math.MaxUint8 {
		fraction = typed // with its last zeros
	}
	s.term.SetString(whole+fraction, 10)
	s.term.Mul(&s.term, s.low.SetInt64(count))
	s.addTerm(len(fraction))
}

func (s *decimalSum) addTerm(places int) {
	ten := s.low.SetInt64(10)
	for ; s.places < places; s.places++ {
		s.units.Mul(&s.units, ten)
	}
	for ; places < s.places; places++ {
		s.term.Mul(&s.term, ten)
	}
	s.units.Add(&s.units, &s.term)
}

func (s *decimalSum) value() row.Value {
	switch {
	case !s.units.IsInt64():
		s.digits = s.units.Append(s.digits[:0], 10)
	case s.places == 0:
		return row.IntValue(s.units.Int64())
	default:
		s.digits = strconv.AppendInt(s.digits[:0], s.units.Int64(), 10) // which does not allocate
	}
	s.text = appendScaled(s.text[:0], s.digits, s.places)
	return row.Value{Kind: row.Number, Data: s.text}
}

// over returns the float64 nearest to the sum divided by n.
func (s *decimalSum) over(n int64) float64 {
	if divisor := float64(n) * math.Pow10(s.places); s.units.BitLen() <= 53 && divisor < 1<<53 {
		return float64(s.units.Int64()) / divisor // both are exact
	}
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(s.places)), nil)
	nearest, _ := new(big.Rat).SetFrac(&s.units, divisor.Mul(divisor, big.NewInt(n))).Float64()
	return nearest
}
