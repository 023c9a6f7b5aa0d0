package row

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

var errNull = errors.New("there is no value")

// Cast returns v as a value of the given type, or an error if anything would be
// lost. Only a float may round, and only what was not written as an integer.
//
// Text is read as JSON spells the type, so bytes are base 64 and times are RFC 3339.
// An empty [Cell] is null, unless the type is text or bytes. What is inside a list or
// an object is left to the caller, who can cast each member.
//
// The result may borrow from v, or from what Cast appends to *scratch.
func Cast(v Value, to *Type, scratch *[]byte) (Value, error) {
	if v.IsNull() || v.isBlank() && to.Kind != Text && to.Kind != Cell && to.Kind != Bytes {
		if to.Required {
			return Value{}, errNull
		}
		return Value{Kind: Null}, nil
	}
	result, ok := v, false
	switch to.Kind {
	case Bool:
		result, ok = castBool(v)
	case Int:
		result, ok = castInt(v, to, scratch)
	case Float, Float32:
		result, ok = castFloat(v, to.Kind)
	case Number:
		result, ok = castNumber(v, to, scratch)
	case Text, Cell:
		return castText(v, to.Kind, scratch)
	case Bytes:
		result, ok = castBytes(v, scratch)
	case Date, Clock, Time:
		result, ok = castTime(v, to)
	case List:
		result, ok = castNested(v, List)
	case Object, Map:
		result, ok = castNested(v, Object)
	default:
	}
	if !ok {
		return Value{}, misfit(v, to.name())
	}
	return result, nil
}

func misfit(v Value, typeName string) error {
	if v.isText() {
		return fmt.Errorf("%.100q does not fit the type %s", v.Data, typeName)
	}
	return fmt.Errorf("%.100s does not fit the type %s", AppendText(nil, v), typeName)
}

func inField(name string, err error) error { return fmt.Errorf("field %q: %w", name, err) }

func (v Value) isText() bool  { return v.Kind == Text || v.Kind == Cell }
func (v Value) isBlank() bool { return v.Kind == Cell && len(v.Data) == 0 }

func castBool(v Value) (Value, bool) {
	if !v.isText() {
		return Value{Kind: Bool, Int: v.Int}, (v.Kind == Bool || v.Kind == Int) && uint64(v.Int) <= 1
	}
	b, err := strconv.ParseBool(string(bytes.TrimSpace(v.Data)))
	return boolValue(b), err == nil
}

func boolValue(b bool) Value {
	if b {
		return Value{Kind: Bool, Int: 1}
	}
	return Value{Kind: Bool}
}

// digitsOf takes apart a number of any kind, or text that spells one. The result may
// borrow from buffer.
func digitsOf(v Value, buffer []byte) (digits, bool) {
	switch v.Kind {
	case Int:
		return parseDigits(strconv.AppendInt(buffer, v.Int, 10))
	case Float, Float32:
		return parseDigits(strconv.AppendFloat(buffer, v.Float(), 'e', -1, floatBits(v.Kind)))
	case Number, Text, Cell:
		return parseDigits(bytes.TrimSpace(v.Data))
	default:
		return digits{}, false
	}
}

func floatBits(kind Kind) int {
	if kind == Float32 {
		return 32
	}
	return 64
}

func castInt(v Value, to *Type, scratch *[]byte) (Value, bool) {
	n, ok := v.Int, v.Kind == Int
	if v.isText() {
		n, ok = quickInt(v.Data)
	}
	bits := cmp.Or(to.Bits, 64)
	if !ok {
		var buffer [32]byte
		if v.Kind == Float || v.Kind == Float32 { // its shortest spelling may not be its value
			if v.Float() != math.Trunc(v.Float()) {
				return v, false
			}
			v = Value{Kind: Number, Data: strconv.AppendFloat(buffer[:0], v.Float(), 'f', 0, 64)}
		}
		d, isNumber := digitsOf(v, nil)
		size, fits := d.magnitude()
		switch {
		case !isNumber || !fits || d.negative && size > 1<<63:
			return Value{}, false
		case d.negative:
			n = int64(-size)
		case size > math.MaxInt64:
			return appended(Number, scratch, strconv.AppendUint(*scratch, size, 10)), to.Unsigned && bits == 64
		default:
			n = int64(size)
		}
	}
	if to.Unsigned {
		return Value{Kind: Int, Int: n}, n >= 0 && n>>bits == 0
	}
	return Value{Kind: Int, Int: n}, n>>(bits-1) == n>>63
}

// appended returns, as a value, what longer has more than *scratch, and keeps longer there.
func appended(kind Kind, scratch *[]byte, longer []byte) Value {
	v := Value{Kind: kind, Data: longer[len(*scratch):len(longer):len(longer)]}
	*scratch = longer
	return v
}

func castFloat(v Value, kind Kind) (Value, bool) {
	bits := floatBits(kind)
	f, ok := nearestFloat(v, bits)
	if ok && v.Kind != Float && v.Kind != Float32 && math.Abs(f) >= 1<<24 {
		var buffer [32]byte
		d, _ := digitsOf(v, buffer[:0])
		ok = !d.integer || d.count() == 0 || bits == 64 && math.Abs(f) < 1<<53 || d.heldBy(f, bits)
	}
	return Value{Kind: kind, Int: FloatValue(f).Int}, ok
}

// nearestFloat rounds a number. It refuses one that is too large.
func nearestFloat(v Value, bits int) (f float64, ok bool) {
	switch v.Kind {
	case Int:
		if bits == 32 {
			return float64(float32(v.Int)), true
		}
		return float64(v.Int), true
	case Float, Float32:
		if f = v.Float(); bits == 32 {
			f = float64(float32(f))
		}
		return f, !math.IsInf(f, 0) || math.IsInf(v.Float(), 0)
	case Number, Text, Cell:
		if f, ok = quickFloat(v.Data); ok && bits == 64 {
			return f, true
		}
		text := bytes.TrimSpace(v.Data)
		f, err := strconv.ParseFloat(string(text), bits)
		return f, err == nil && !bytes.ContainsAny(text, "xX_") // which only Go's syntax allows
	default:
		return 0, false
	}
}

func castNumber(v Value, to *Type, scratch *[]byte) (Value, bool) {
	if v.Kind == Number && to.Precision == 0 {
		return v, true
	}
	var buffer [32]byte
	d, ok := digitsOf(v, buffer[:0])
	precision, scale := to.Precision, to.Scale
	if precision == 0 {
		precision, scale = maxDigits, d.scale()
	}
	if !ok || d.scale() > scale || d.whole() > precision-scale {
		return Value{}, false
	}
	return appended(Number, scratch, d.appendFixed(*scratch, scale)), true
}

func castText(v Value, kind Kind, scratch *[]byte) (Value, error) {
	switch {
	case !v.isText() && v.Kind != Bytes:
		return appended(kind, scratch, AppendText(*scratch, v)), nil
	case v.Kind == Text || v.Kind == kind || utf8.Valid(v.Data):
		return Value{Kind: kind, Data: v.Data}, nil
	case v.Kind == Cell:
		return Value{}, fmt.Errorf("%w: %.40q; name the file's encoding with --encoding", ErrNotUTF8, v.Data)
	}
	return Value{}, fmt.Errorf("%w: %.40q", ErrNotUTF8, v.Data)
}

func castBytes(v Value, scratch *[]byte) (Value, bool) {
	if !v.isText() {
		return v, v.Kind == Bytes
	}
	longer, err := base64.StdEncoding.AppendDecode(*scratch, v.Data)
	return appended(Bytes, scratch, longer), err == nil
}

// castNested also takes text that holds JSON, which is how CSV has nested values.
func castNested(v Value, kind Kind) (Value, bool) {
	if !v.isText() {
		return v, v.Kind == kind
	}
	text, opening := bytes.TrimSpace(v.Data), byte('{')
	if kind == List {
		opening = '['
	}
	return Value{Kind: kind, Data: text}, json.Valid(text) && text[0] == opening && utf8.Valid(text)
}

const secondsInDay = 24 * 60 * 60

func castTime(v Value, to *Type) (_ Value, ok bool) {
	unit := int64(cmp.Or(to.Unit, time.Nanosecond))
	switch {
	case v.isText() && to.Kind == Clock:
		if v, ok = parseTime(append([]byte("1970-01-01T"), bytes.TrimSpace(v.Data)...)); !ok || uint64(v.Int) >= secondsInDay {
			return v, false
		}
		v = Value{Kind: Clock, Int: v.Int*1e9 + int64(v.Nanos)}
	case v.isText():
		if v, ok = parseTime(bytes.TrimSpace(v.Data)); !ok {
			return v, false
		}
	case v.Kind == Date:
		v = Value{Kind: Time, Int: v.Int * secondsInDay}
	}
	switch to.Kind {
	case Clock:
		return v, v.Kind == Clock && v.Int%unit == 0 && uint64(v.Int) <= secondsInDay*1e9
	case Date:
		return Value{Kind: Date, Int: v.Int / secondsInDay}, v.Kind == Time && v.Int%secondsInDay == 0 && v.Nanos == 0
	default:
		return v, v.Kind == Time && int64(v.Nanos)%unit == 0
	}
}

// parseTime reads RFC 3339 and its usual relatives, by rewriting them as RFC 3339: a
// longer or negative year, a date alone, a space for the T, no seconds, a zone with no
// colon or no minutes, and no zone, which means UTC.
func parseTime(text []byte) (Value, bool) {
	const cycleYears, cycleSeconds = 400, 146_097 * secondsInDay // the calendar then repeats
	const date, minutes, nanoseconds = len("-01-02"), len("15:04"), len("15:04:05.999999999")
	_, rest := cutDigits(bytes.TrimLeft(text, "+-"))
	yearText := text[:len(text)-len(rest)]
	year, err := strconv.Atoi(string(yearText))
	if err != nil || len(yearText) < 4 || len(yearText) > 12 || len(rest) < date {
		return Value{}, false
	}
	var buffer [48]byte
	standIn := 2000 + year%cycleYears
	plain := append(append(strconv.AppendInt(buffer[:0], int64(standIn), 10), rest[:date]...), 'T')

	clock, zone := []byte("00:00"), []byte(nil)
	if rest = rest[date:]; len(rest) > 0 {
		if !strings.Contains("Tt ", string(rest[:1])) {
			return Value{}, false
		}
		clock = rest[1:]
	}
	if i := bytes.IndexAny(clock, "Zz+- "); i >= 0 {
		clock, zone = clock[:i], bytes.TrimPrefix(clock[i:], []byte(" "))
	}
	if plain = append(plain, clock...); len(clock) == minutes {
		plain = append(plain, ":00"...)
	}
	switch {
	case len(zone) == 0 || string(zone) == "z" || string(zone) == "UTC":
		plain = append(plain, 'Z')
	case len(zone) == len("+01"):
		plain = append(append(plain, zone...), ":00"...)
	case len(zone) == len("+0100"):
		plain = append(append(plain, zone[:3]...), ':', zone[3], zone[4])
	default:
		plain = append(plain, zone...)
	}
	var t time.Time
	if t.UnmarshalText(plain) != nil || len(bytes.TrimRight(clock, "0")) > nanoseconds {
		return Value{}, false
	}
	v := TimeValue(t)
	v.Int += int64((year-standIn)/cycleYears) * cycleSeconds
	return v, true
}
