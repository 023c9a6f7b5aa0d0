package builtin

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/tuskless/internal/hadoop/formats"
	"example.com/tuskless/internal/hadoop/settings"
)

// A selection is one stage of FieldSelectionMapReduce.
type selection struct {
	Separator []byte
	// The fields are those of the key, Joint and the value, or of the value alone.
	WithKey bool
	Joint   []byte

	Key, Value fieldList
	Shape      formats.Shape
}

// A fieldList picks fields by their numbers, and then, if Open, all from Rest on.
type fieldList struct {
	Numbers []int
	Open    bool
	Rest    int
}

// maxFields bounds how many numbers a list has.
const maxFields = 1 << 20

func mapSelection(values settings.Values, withKey bool) (selection, error) {
	s, err := readSelection(values, "map")
	s.WithKey, s.Shape = withKey, formats.TextShape()
	if s.Key.isEmpty() {
		s.Key, s.Value = s.Value, s.Key
	}
	return s, err
}

func reduceSelection(values settings.Values) (selection, error) {
	s, err := readSelection(values, "reduce")
	s.WithKey, s.Joint = true, s.Separator
	s.Shape = formats.Shape{Key: s.Key.column(), Value: s.Value.column()}
	return s, err
}

func readSelection(values settings.Values, stage string) (s selection, err error) {
	const separatorSetting = "mapreduce.fieldsel.data.field.separator"
	separator := cmp.Or(values.String(separatorSetting, ""), "\t")
	if len(separator) > 1 && strings.ContainsAny(separator, `\[+*`) {
		return s, &settings.Error{Name: separatorSetting, Value: separator,
			Err: errors.New("give the separator itself, and not a regular expression")}
	}
	s.Separator = []byte(separator)

	setting := "mapreduce.fieldsel." + stage + ".output.key.value.fields.spec"
	spec := values.String(setting, "")
	keys, rest, _ := strings.Cut(spec, ":")
	err = cmp.Or(s.Key.parse(keys), s.Value.parse(rest))
	if s.Key.Open = false; err == nil && s.Key.isEmpty() && s.Value.isEmpty() {
		err = errors.New("it selects no field, so all data would be lost; give the key's fields, a colon and the value's, as in 1,0:2-")
	}
	if err != nil {
		return s, &settings.Error{Name: setting, Value: spec, Err: err}
	}
	return s, nil
}

func (l *fieldList) parse(list string) error {
	for item := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(cmp.Or(from, "0"), 10, 31)
		last, lastErr := strconv.ParseUint(cmp.Or(to, "0"), 10, 31)
		if firstErr != nil || lastErr != nil {
			return fmt.Errorf("%q is not a field's number or a range, such as 3, 1-4 or 5-", item)
		}
		if to == "" {
			l.Open, l.Rest = true, int(first)
			continue
		}
		for n := first; n <= last; n++ {
			if l.Numbers = append(l.Numbers, int(n)); len(l.Numbers) > maxFields {
				return fmt.Errorf("it lists more than %d fields", maxFields)
			}
		}
	}
	return nil
}

func (l fieldList) isEmpty() bool { return len(l.Numbers) == 0 && !l.Open }

func (l fieldList) column() formats.Column {
	if l.isEmpty() {
		return formats.Nulls
	}
	return formats.Texts
}

// join joins the picked fields in buffer. One that is missing is empty.
func (l fieldList) join(buffer []byte, fields [][]byte, separator []byte) []byte {
	buffer = buffer[:0]
	for _, n := range l.Numbers {
		if n < len(fields) {
			buffer = append(buffer, fields[n]...)
		}
		buffer = append(buffer, separator...)
	}
	if l.Open {
		for _, field := range fields[min(l.Rest, len(fields)):] {
			buffer = append(append(buffer, field...), separator...)
		}
	}
	return bytes.TrimSuffix(buffer, separator)
}

func (s selection) selector(shape formats.Shape, emit Emitter) Emitter {
	var line, newKey, newValue []byte
	var fields [][]byte
	return func(key, value []byte) error {
		if line = line[:0]; s.WithKey {
			line = append(shape.Key.Get(key).AppendString(line), s.Joint...)
		}
		line = shape.Value.Get(value).AppendString(line)
		fields = slices.AppendSeq(fields[:0], bytes.SplitSeq(line, s.Separator))
		for len(line) > 0 && len(fields) > 0 && len(fields[len(fields)-1]) == 0 { // as Java's split does
			fields = fields[:len(fields)-1]
		}
		newKey, newValue = s.Key.join(newKey, fields, s.Separator), s.Value.join(newValue, fields, s.Separator)
		return emit(newKey, newValue)
	}
}
