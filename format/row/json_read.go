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

func (r *JSONReader) parseObject(text []byte) int {
	s, key, i := &r.scanner, &r.keys.start, 0
	s.Start(text, 0)
	for range MaxFields + 1 {
		first, second := jsonscan.Word(text, i), jsonscan.Word(text, i+8)
		if g := &key.next[0]; g.matches(text, i, first, second) {
			key, i = g.key, i+g.size
		} else if byte(first) == '}' && i > 0 {
			return i + 1
		} else if g = &key.next[1]; g.matches(text, i, first, second) {
			key, i = g.key, i+g.size
		} else if key, i = r.readKey(text, i, key); key == nil {
			return i
		}
		switch {
		case key.selected:
			i = r.readValue(text, i, r.valueOf(key))
		case i < len(text) && text[i] == '"':
			i, _ = s.String(text, i)
		default:
			i = s.Value(text, i, 0)
		}
		if i < 0 {
			return i
		}
	}
	return s.Fail(i, fmt.Sprintf("the row has more than %d fields, which is the limit", MaxFields))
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
	key = r.keys.find(r.unquote(text[i:nameEnd], escaped))
	previous.next[1] = previous.next[0]
	previous.next[0] = guessFrom(text, from, end, key)
	return key, end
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
	if c == '"' {
		end, escaped := r.scanner.String(text, i)
		if end >= 0 {
			*v = Value{Kind: Text, Data: r.unquote(text[i:end], escaped)}
		}
		return end
	}
	earlier := len(r.scanner.NonFinite)
	if end = r.scanner.Value(text, i, 0); end < 0 {
		return end
	}
	switch nonFinite := r.scanner.NonFinite[earlier:]; {
	case c == '{':
		*v = Value{Kind: Object, Data: r.quoteNonFinite(text, i, end, nonFinite)}
	case c == '[':
		*v = Value{Kind: List, Data: r.quoteNonFinite(text, i, end, nonFinite)}
	case c == 'n':
		*v = Value{Kind: Null}
	case c == 't':
		*v = Value{Kind: Bool, Int: 1}
	case c == 'f':
		*v = Value{Kind: Bool}
	case len(nonFinite) == 0:
		if n, ok := jsonscan.Int(text, i, end); ok {
			*v = Value{Kind: Int, Int: n}
		} else {
			*v = Value{Kind: Number, Data: text[i:end:end]}
		}
	case c == 'N':
		*v = FloatValue(math.NaN())
	case c == 'I':
		*v = FloatValue(math.Inf(1))
	default:
		*v = FloatValue(math.Inf(-1))
	}
	return end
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
	r, text := m.reader, m.text
	i, c := jsonscan.Next(text, m.at+1)
	if c == 0 || c == ']' || c == '}' {
		return nil, Value{}, false
	}
	r.scanner.Start(text, i) // the reader may have scanned another text meanwhile
	if m.named {
		nameEnd, end, escaped := r.scanner.Key(text, i)
		if end < 0 {
			return nil, Value{}, false
		}
		name, i = r.unquote(text[i:nameEnd], escaped), end
	}
	if i = r.readValue(text, i, &v); i < 0 {
		return nil, Value{}, false
	}
	m.at, _ = jsonscan.Next(text, i)
	return name, v, true
}
