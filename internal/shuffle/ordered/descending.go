package ordered

// A mirror is the value that is being decoded, and the same with its bits
// inverted. A descending field cannot tell where it ends until it is inverted,
// and for each to invert all that follows would take quadratic time in a slice.
type mirror struct {
	needed          bool
	plain, inverted []byte
}

func (m *mirror) load(encoded []byte) {
	m.plain, m.inverted = encoded, append(m.inverted[:0], encoded...)
	Invert(m.inverted)
}

// descending inverts the order of a field that was bound with style.
func descending(ascending field, style style) field {
	style.mirror.needed = true
	side := &style.mirror.plain
	if style.inverted {
		side = &style.mirror.inverted
	}
	return field{
		func(dst []byte) []byte {
			start := len(dst)
			dst = ascending.put(dst)
			Invert(dst[start:])
			return dst
		},
		func(src []byte) []byte {
			rest := ascending.get((*side)[len(*side)-len(src):])
			return src[len(src)-len(rest):]
		},
	}
}

// Invert turns the order of an encoding around.
func Invert(b []byte) {
	for i := range b {
		b[i] = ^b[i]
	}
}
