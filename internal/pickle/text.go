package pickle

import (
	"bytes"

	"example.com/tuskless/format/row"
)

// AppendText appends v as a line of text. A tuple's items have tabs between them, None is
// nothing, a list or a dict is JSON, and numbers and dates are as [row.AppendText] spells them.
func AppendText(dst []byte, v Value) (_ []byte, err error) {
	switch v.Kind() {
	case Str:
		return appendUnescaped(dst, v.Data()), nil
	case Bytes, Fraction:
		return append(dst, v.Data()...), nil
	case Bool:
		n, _ := v.Int()
		return append(dst, [...]string{"False", "True"}[n]...), nil
	case Tuple:
		for item, tab := v.First(), ""; item.Kind() != 0 && err == nil; item, tab = item.Next(), "\t" {
			dst, err = AppendText(append(dst, tab...), item)
		}
		return dst, err
	case List, Dict:
		return appendJSON(dst, v, 1)
	default:
		value, err := scalar(v)
		if dst = row.AppendText(dst, value); v.Kind() == DateTime {
			dst = bytes.TrimSuffix(dst, []byte("Z"))
		}
		return dst, err
	}
}

// appendUnescaped gives back the bytes that were not UTF-8, which Python holds as U+DC80 to U+DCFF.
func appendUnescaped(dst, text []byte) []byte {
	for {
		at := bytes.IndexByte(text, 0xED)
		if at < 0 || at+2 >= len(text) {
			return append(dst, text...)
		}
		if text[at+1]|1 == 0xB3 {
			dst = append(append(dst, text[:at]...), text[at+1]<<6|text[at+2]&0x3F)
		} else {
			dst = append(dst, text[:at+3]...)
		}
		text = text[at+3:]
	}
}
