package row

import (
	"fmt"
	"math"
	"slices"

	"example.com/tuskless/format/internal/jsonscan"
)

// A JSONReader turns JSON into rows and values, for one goroutine. The zero value is
// ready to use. What it returns borrows from the text and from the reader, until the
// next Parse or Reset.
//
// A number is an Int if it is a plain integer that fits, and otherwise a Number.
type JSONReader struct {
	scanner jsonscan.Scanner
	keys    jsonKeys
	found   [32]jsonscan.Field
	values  []Value
	object  []byte // the last that Parse accepted
	scratch []byte
}

// Reset frees what earlier values borrowed from the reader.
func (r *JSONReader) Reset() { r.scratch = r.scratch[:0] }

// Parse validates all of text, which must be one object, and returns the selected
// fields that it has, in its order. A name that is repeated takes its last value.
//
// Strings must be UTF-8, with no escape for half of a surrogate pair. Python's NaN,
// Infinity and -Infinity are accepted: a field of the row is then a Float, and inside
// a List or Object they get quotes.
func (r *JSONReader) Parse(text []byte, fields Selection) (Row, error) {
	r.Reset()
	r.scanner.NonFinite, r.values, r.object = r.scanner.NonFinite[:0], r.values[:0], nil
	r.keys.startRow(fields)
	padded := r.pad(text)
	end := r.parseObject(padded)
	if end >= 0 {
		if next, _ := jsonscan.Next(padded, end); next == len(padded) {
			r.object = text
			return Row{Names: r.keys.rowNames(), Values: r.values}, nil
		}
		r.scanner.Expected(padded, end, "nothing after the object")
	}
	return Row{}, r.scanner.Err()
}

// Object returns the text that Parse last accepted, as valid JSON. It is a copy only
// if a NaN or an infinity needs quotes.
func (r *JSONReader) Object() []byte {
	return r.quoteNonFinite(r.object, 0, len(r.object), r.scanner.NonFinite)
}

// parseObject follows the steps of earlier rows. Where none leads on, it reads one field in full.
func (r *JSONReader) parseObject(text []byte) int {
	s, key, i := &r.scanner, &r.keys.start, 0
	for count := 0; ; {
		found := r.found[:s.Follow(&key.place, text, i, r.found[:])]
		for n := range found {
			field := &found[n]
			if key, i = r.keys.byTag[field.Tag-1], field.End; key.selected {
				r.setValue(r.valueOf(key), text, field.Start, i, field.Escaped)
			}
		}
		if count += len(found); count > MaxFields {
			return s.Fail(i, fmt.Sprintf("the row has more than %d fields, which is the limit", MaxFields))
		} else if i == len(text)-1 && text[i] == '}' {
			return len(text)
		} else if len(found) == len(r.found) {
			continue
		}
		if key, i = r.readField(text, i, key); key == nil || i < 0 {
			return i
		}
		count++
	}
}

// readField reads from the end of previous's value to the end of the next. The key is nil
// if the object ends first.
func (r *JSONReader) readField(text []byte, from int, previous *jsonKey) (key *jsonKey, end int) {
	key, start := r.readKey(text, from, previous)
	switch {
	case key == nil:
		return nil, start
	case key.selected:
		end = r.readValue(text, start, r.valueOf(key))
	default:
		end = r.scanner.Value(text, start, 0)
	}
	if end >= 0 {
		r.keys.guide.Teach(&previous.place, &key.place, text, from, start)
	}
	return key, end
}

// readKey reads from the end of previous's value to the start of the next value. The
// key is nil if the object ends or is not valid.
func (r *JSONReader) readKey(text []byte, from int, previous *jsonKey) (key *jsonKey, end int) {
	s := &r.scanner
	i, c := jsonscan.Next(text, from)
	switch first := previous == &r.keys.start; {
	case first && c != '{':
		return nil, s.Expected(text, i, "an object")
	case !first && c == '}':
		return nil, i + 1
	case !first && c != ',':
		return nil, s.Expected(text, i, "a comma or }")
	}
	i, next := jsonscan.Next(text, i+1)
	if c == '{' && next == '}' {
		return nil, i + 1
	}
	nameEnd, end, escaped := s.Key(text, i)
	if end < 0 {
		return nil, end
	}
	end, _ = jsonscan.Next(text, end)
	return r.keys.find(r.unquote(text[i:nameEnd], escaped)), end
}

// valueOf returns the place of key's value in the row.
func (r *JSONReader) valueOf(key *jsonKey) *Value {
	if r.keys.addToRow(key) {
		r.values = append(r.values, Value{})
	}
	return &r.values[key.column]
}

func (r *JSONReader) readValue(text []byte, i int, v *Value) (end int) {
	i, c := jsonscan.Next(text, i)
	earlier, escaped := len(r.scanner.NonFinite), false
	if c == '"' {
		end, escaped = r.scanner.String(text, i)
	} else {
		end = r.scanner.Value(text, i, 0)
	}
	switch nonFinite := r.scanner.NonFinite[earlier:]; {
	case end < 0:
	case len(nonFinite) == 0:
		r.setValue(v, text, i, end, escaped)
	case c == '{' || c == '[':
		quoted := r.quoteNonFinite(text, i, end, nonFinite)
		r.setValue(v, quoted, 0, len(quoted), false)
	case c == 'N':
		*v = FloatValue(math.NaN())
	case c == 'I':
		*v = FloatValue(math.Inf(1))
	default:
		*v = FloatValue(math.Inf(-1))
	}
	return end
}

// setValue sets v to the valid JSON in text[i:end].
func (r *JSONReader) setValue(v *Value, text []byte, i, end int, escaped bool) {
	switch c := text[i]; {
	case c == '"':
		v.become(Text, 0, r.unquote(text[i:end], escaped))
	case c <= '9':
		if n, ok := jsonscan.Int(text, i, end); ok {
			v.become(Int, n, nil)
		} else {
			v.become(Number, 0, text[i:end:end])
		}
	case c == '{':
		v.become(Object, 0, text[i:end:end])
	case c == '[':
		v.become(List, 0, text[i:end:end])
	case c == 'n':
		v.become(Null, 0, nil)
	case c == 't':
		v.become(Bool, 1, nil)
	default:
		v.become(Bool, 0, nil)
	}
}

func (v *Value) become(kind Kind, n int64, data []byte) {
	v.Kind, v.Nanos, v.Int, v.Data = kind, 0, n, data
}

func (r *JSONReader) unquote(quoted []byte, escaped bool) []byte {
	if escaped {
		return r.unescape(quoted)
	}
	return quoted[1 : len(quoted)-1 : len(quoted)-1]
}

func (r *JSONReader) unescape(quoted []byte) []byte {
	start := len(r.scratch)
	r.scratch = jsonscan.AppendUnescaped(slices.Grow(r.scratch, len(quoted)), quoted[1:len(quoted)-1])
	return slices.Clip(r.scratch[start:])
}

// quoteNonFinite returns text[i:end] with quotes around the given parts of it.
func (r *JSONReader) quoteNonFinite(text []byte, i, end int, parts [][2]int) []byte {
	if len(parts) == 0 {
		return text[i:end:end]
	}
	start := len(r.scratch)
	for _, part := range parts {
		for _, at := range part {
			r.scratch, i = append(append(r.scratch, text[i:at]...), '"'), at
		}
	}
	r.scratch = append(r.scratch, text[i:end]...)
	return slices.Clip(r.scratch[start:])
}

// pad makes text long enough for the scanner.
func (r *JSONReader) pad(text []byte) []byte {
	if len(text) >= jsonscan.MinText {
		return text
	}
	start := len(r.scratch)
	r.scratch = append(append(r.scratch, text...), "        "[len(text):]...)
	return r.scratch[start:]
}

// Members walks a List or an Object. See [JSONReader.Members].
type Members struct {
	reader *JSONReader
	text   []byte
	at     int // of the bracket or comma before the next member
	named  bool
}

// Members returns the members of a List or an Object; any other value has none.
// A name that is repeated comes each time, and its last value is the one that counts.
func (r *JSONReader) Members(v Value) Members {
	if v.Kind != List && v.Kind != Object {
		return Members{}
	}
	text := r.pad(v.Data)
	at, _ := jsonscan.Next(text, 0)
	return Members{reader: r, text: text, at: at, named: v.Kind == Object}
}

// Next returns the next member, if there is one. Its name is nil in a List.
func (m *Members) Next() (name []byte, v Value, ok bool) {
	name, ok = m.NextInto(&v)
	return name, v, ok
}

// NextInto is [Members.Next] without a copy of the value, for a loop that runs for each row.
func (m *Members) NextInto(v *Value) (name []byte, ok bool) {
	r, text := m.reader, m.text
	i, c := jsonscan.Next(text, m.at+1)
	if c == 0 || c == ']' || c == '}' {
		return nil, false
	}
	if m.named {
		nameEnd, end, escaped := r.scanner.Key(text, i)
		if end < 0 {
			return nil, false
		}
		name, i = r.unquote(text[i:nameEnd], escaped), end
	}
	if i = r.readValue(text, i, v); i < 0 {
		return nil, false
	}
	m.at, _ = jsonscan.Next(text, i)
	return name, true
}
