package builtin

import "example.com/tuskless/internal/hadoop/formats"

// tokenCounter emits each word of a value.
func tokenCounter(values formats.Column, one []byte, emit Emitter) Emitter {
	var text []byte
	return func(_, value []byte) error {
		text = append(values.Get(value).AppendString(text[:0]), ' ')
		start := 0
		for i, b := range text {
			if b > ' ' || b != ' ' && b != '\t' && b != '\n' && b != '\r' && b != '\f' {
				continue
			}
			if i > start {
				if err := emit(text[start:i], one); err != nil {
					return err
				}
			}
			start = i + 1
		}
		return nil
	}
}
