package row

import (
	"bytes"
	"encoding"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"
)

// Encoder returns a function, for one goroutine, that makes a row of a struct or
// passes a [Row] or *Row on. The row is valid until the next call. It is for a format whose
// files have no schema: see [Output] for the others.
func Encoder[T any]() (func(*T) (*Row, error), error) {
	for _, same := range []any{func(r *Row) (*Row, error) { return r, nil }, func(r **Row) (*Row, error) { return *r, nil }} {
		if same, ok := same.(func(*T) (*Row, error)); ok {
			return same, nil
		}
	}
	l, err := layoutOf[T](true)
	if err != nil {
		return nil, err
	}
	variable := new(T)
	fields := newFieldsGetter(reflect.ValueOf(variable).Elem(), &l)
	return func(value *T) (*Row, error) {
		*variable = *value
		return fields()
	}, nil
}

// A getter returns what one variable holds. The value is valid until the next call.
type getter func() (Value, error)

func newFieldsGetter(v reflect.Value, l *layout) func() (*Row, error) {
	r := &Row{Values: make([]Value, len(l.inner))}
	var getters []getter
	for i := range l.inner {
		m := &l.inner[i]
		r.Names, getters = append(r.Names, m.name), append(getters, newGetter(v.FieldByIndex(m.index), &m.layout))
	}
	return func() (*Row, error) {
		for i, get := range getters {
			value, err := get()
			if err != nil {
				return nil, inField(r.Names[i], err)
			}
			r.Values[i].set(&value)
		}
		return r, nil
	}
}

func newGetter(v reflect.Value, l *layout) getter {
	get := plainGetter(v, l)
	if !l.tagged {
		return get
	}
	var scratch []byte
	return func() (Value, error) {
		value, err := get()
		if err != nil {
			return value, err
		}
		scratch = scratch[:0]
		return Cast(value, &l.Type, &scratch)
	}
}

func plainGetter(v reflect.Value, l *layout) getter {
	var buffer []byte
	switch l.class {
	case boolClass:
		return func() (Value, error) { return boolValue(v.Bool()), nil }
	case intClass:
		return intGetter(v, l)
	case floatClass:
		if v.Kind() == reflect.Float32 {
			return func() (Value, error) { return Float32Value(float32(v.Float())), nil }
		}
		p := pointer[float64](v)
		return func() (Value, error) { return FloatValue(*p), nil }
	case stringClass:
		p := pointer[string](v)
		return func() (Value, error) { buffer = append(buffer[:0], *p...); return textValue(buffer, l) }
	case bytesClass:
		p := pointer[[]byte](v)
		return func() (Value, error) { return textValue(*p, l) }
	case timeClass:
		return timeGetter(pointer[time.Time](v), l)
	case decimalClass:
		p := pointer[Decimal](v)
		return func() (Value, error) {
			buffer = append(buffer[:0], p.String()...)
			return Value{Kind: Number, Data: buffer}, nil
		}
	case bigIntClass:
		p := pointer[big.Int](v)
		return func() (Value, error) {
			buffer = p.Append(buffer[:0], 10)
			return Value{Kind: Number, Data: buffer}, nil
		}
	case valueClass:
		p := pointer[Value](v)
		return func() (Value, error) { return *p, nil }
	case textClass:
		return marshalerGetter(v, l)
	case structClass:
		return objectGetter(v, l)
	default:
		return containerGetter(v, l)
	}
}

func intGetter(v reflect.Value, l *layout) getter {
	if v.CanInt() {
		kind := Int
		if l.Kind == Clock {
			kind = Clock
		}
		return func() (Value, error) { return Value{Kind: kind, Int: v.Int()}, nil }
	}
	var buffer []byte
	return func() (Value, error) {
		if n := v.Uint(); n <= math.MaxInt64 {
			return Value{Kind: Int, Int: int64(n)}, nil
		}
		buffer = strconv.AppendUint(buffer[:0], v.Uint(), 10)
		return Value{Kind: Number, Data: buffer}, nil
	}
}

func textValue(text []byte, l *layout) (Value, error) {
	switch {
	case l.Kind == Bytes || l.Kind == Cell:
		return Value{Kind: l.Kind, Data: text}, nil
	case !utf8.Valid(text):
		return Value{}, fmt.Errorf(`%w: %.40q; tag a binary field as row:",bytes"`, ErrNotUTF8, text)
	}
	return Value{Kind: Text, Data: text}, nil
}

// timeGetter gives a date or a local time as the time's own zone shows it.
func timeGetter(p *time.Time, l *layout) getter {
	return func() (Value, error) {
		v := TimeValue(*p)
		if l.Kind == Date || l.Local {
			_, offset := p.Zone()
			v.Int += int64(offset)
		}
		return v, nil
	}
}

func marshalerGetter(v reflect.Value, l *layout) getter {
	appender, appends := reflect.TypeAssert[encoding.TextAppender](v.Addr())
	marshaler, _ := reflect.TypeAssert[encoding.TextMarshaler](v.Addr())
	var text []byte
	return func() (_ Value, err error) {
		if appends {
			text, err = appender.AppendText(text[:0])
		} else {
			text, err = marshaler.MarshalText()
		}
		if err != nil {
			return Value{}, err
		}
		return textValue(text, l)
	}
}

func objectGetter(v reflect.Value, l *layout) getter {
	fields := newFieldsGetter(v, l)
	var writer JSONWriter
	var buffer []byte
	return func() (Value, error) {
		r, err := fields()
		if err == nil {
			buffer, err = writer.AppendRow(buffer[:0], *r)
		}
		return Value{Kind: Object, Data: buffer}, err
	}
}

// containerGetter copies each element to a variable of its own, to which a getter is bound.
func containerGetter(v reflect.Value, l *layout) getter {
	element := reflect.New(v.Type().Elem()).Elem()
	get := newGetter(element, &l.inner[len(l.inner)-1].layout)
	var whole getter
	switch l.class {
	case sliceClass:
		whole = listGetter(v, element, get)
	case mapClass:
		whole = mapGetter(v, element, get, &l.inner[0].layout)
	default:
		whole = func() (Value, error) { element.Set(v.Elem()); return get() }
	}
	return func() (Value, error) {
		if v.IsNil() {
			return Value{Kind: Null}, nil
		}
		return whole()
	}
}

func (get getter) appendJSON(dst []byte) ([]byte, error) {
	v, err := get()
	if err != nil {
		return dst, err
	}
	return AppendJSON(dst, v)
}

func listGetter(v, element reflect.Value, get getter) getter {
	var buffer []byte
	return func() (_ Value, err error) {
		buffer = append(buffer[:0], '[')
		for i := 0; i < v.Len() && err == nil; i++ {
			element.Set(v.Index(i))
			buffer, err = get.appendJSON(separate(buffer))
		}
		buffer = append(buffer, ']')
		return Value{Kind: List, Data: buffer}, err
	}
}

// separate appends a comma, unless a list or object has just begun.
func separate(json []byte) []byte {
	if last := json[len(json)-1]; last == '[' || last == '{' {
		return json
	}
	return append(json, ',')
}

// mapGetter sorts the entries, so that a map always gives the same bytes.
func mapGetter(v, element reflect.Value, get getter, keyLayout *layout) getter {
	key := reflect.New(v.Type().Key()).Elem()
	getKey := newGetter(key, keyLayout)
	var name, unsorted, buffer []byte
	var entries [][]byte
	return func() (Value, error) {
		unsorted, entries = unsorted[:0], entries[:0]
		for entry := v.MapRange(); entry.Next(); {
			key.SetIterKey(entry)
			element.SetIterValue(entry)
			keyValue, keyErr := getKey()
			name = AppendText(name[:0], keyValue)
			start := len(unsorted)
			named, nameErr := AppendJSON(unsorted, Value{Kind: Text, Data: name})
			var err error
			if unsorted, err = get.appendJSON(append(named, ':')); errors.Join(keyErr, nameErr, err) != nil {
				return Value{}, errors.Join(keyErr, nameErr, err)
			}
			entries = append(entries, unsorted[start:])
		}
		slices.SortFunc(entries, bytes.Compare)
		buffer = append(buffer[:0], '{')
		for _, entry := range entries {
			buffer = append(separate(buffer), entry...)
		}
		buffer = append(buffer, '}')
		return Value{Kind: Object, Data: buffer}, nil
	}
}
