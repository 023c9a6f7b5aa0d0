package jsonscan

import "unicode/utf8"

// A Place is a point in a row at which it is known which lists and objects are open: the
// row's start, or the end of some field's value. It remembers the steps that earlier rows
// took from there. The zero value has none.
//
// Rows differ in their strings and numbers, and hardly in what lies between those, such as
// `},"user":`. That text was validated when a [Guide] learned it, so [Scanner.Follow]
// only compares it. It needs no stack, and never looks up a name.
type Place struct {
	first *step
	// Tag is the caller's name for a field of the row. It is not zero.
	Tag int32
}

// A step is some fixed text, and perhaps a scalar after it: a string, a number, true, false or null.
type step struct {
	text    [stepText]byte
	mask    uint32 // has a bit for each byte of text
	tag     int32  // that of to; zero inside a field's value
	to      *Place
	other   *step // from the same place
	size    uint8
	scalar  bool
	opens   bool // the field's value starts in this step, after valueAt bytes
	valueAt uint8
}

const stepText = 32

// A Field is where a row has the value of the field with that Tag.
type Field struct {
	Start, End int
	Tag        int32
	Escaped    bool // only a string has to tell
}

// Follow passes over as many whole fields of the row in text as known steps lead through, from
// the place at index i. It puts them in found, and returns their count. It accepts only
// valid JSON, and leaves it to the other methods to say what is wrong with the rest.
func (s *Scanner) Follow(from *Place, text []byte, i int, found []Field) int {
	if from.first == nil || i >= len(text) {
		return 0
	}
	n, checked := s.follow(from, text, i, found)
	if !checked && n > 0 && !utf8.Valid(text[i:found[n-1].End]) {
		return 0
	}
	return n
}

// followPlain is Follow. It stops before the end of text, where the row's brace must be.
func (s *Scanner) followPlain(from *Place, text []byte, i int, found []Field) (n int) {
	for next := from.first; next != nil && n < len(found); {
		end, field := i+int(next.size), &found[n]
		if end >= len(text) || string(text[i:end]) != string(next.text[:next.size]) {
			end = Failed
		} else if next.scalar {
			end, field.Escaped = s.scalar(text, end)
		}
		if end < 0 || end == len(text) {
			next = next.other
			continue
		}
		if next.opens {
			field.Start = i + int(next.valueAt)
		}
		if next.tag != 0 {
			field.End, field.Tag = end, next.tag
			n++
		}
		i, next = end, next.to.first
	}
	return n
}

// scalar is Value for what a step may have.
func (s *Scanner) scalar(text []byte, i int) (end int, escaped bool) {
	switch c := text[i]; {
	case c == '"':
		return s.String(text, i)
	case c-'0' <= 9, c == '-' && i+1 < len(text) && text[i+1] != 'I':
		return s.number(text, i), false
	case c == 'n', c == 't', c == 'f':
		return s.literal(text, i), false
	}
	return Failed, false
}
