package ordered

import (
	"encoding"
	"encoding/binary"
	"fmt"
	"math/big"
	"math/bits"
	"reflect"
	"slices"
	"time"
)

type marshaler interface {
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}

// marshals reports whether a t has the methods of a marshaler. It may be a pointer.
func marshals(t reflect.Type) bool {
	methods := reflect.TypeFor[marshaler]()
	return t.Implements(methods) || reflect.PointerTo(t).Implements(methods)
}

// embeds reports whether a struct's methods may be those of just one of its
// fields, such as an embedded time.Time, and so would lose the others.
func embeds(t reflect.Type) bool {
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			if f.Anonymous && marshals(f.Type) {
				return true
			}
		}
	}
	return false
}

func bindMarshaler(v reflect.Value, m marshaler, style style) field {
	var buffer []byte
	return field{
		func(dst []byte) []byte {
			var err error
			if buffer, err = m.AppendBinary(buffer[:0]); err != nil {
				panic(fmt.Errorf("encoding a %v: %w", v.Type(), err))
			}
			if style.last {
				return append(dst, buffer...)
			}
			return AppendTerminated(dst, buffer)
		},
		func(src []byte) (rest []byte) {
			if !style.last {
				src, rest = cutTerminated(src, &buffer)
			}
			v.SetZero()
			if err := m.UnmarshalBinary(clipped(src)); err != nil { // which copies what it keeps
				panic(fmt.Errorf("decoding a %v: %w", v.Type(), err))
			}
			return rest
		},
	}
}

// A timeMarshaler encodes a time as a byte that is 0 before the year 1 and 1 from
// then on, 8 bytes of seconds since that year, 4 of nanoseconds, and the zone: 2
// bytes for UTC, or 4 of offset. So a key has the bytes, and the partition, that
// time.Time's own method gives it, wherever those sort rightly.
type timeMarshaler struct {
	time       *time.Time
	dropZone   bool
	lastOffset int
	lastZone   *time.Location
}

const (
	secondsTo1970 = 62_135_596_800
	utcMark       = "\xff\xff"
)

func (m *timeMarshaler) AppendBinary(dst []byte) ([]byte, error) {
	seconds := uint64(m.time.Unix() + secondsTo1970)
	dst = binary.BigEndian.AppendUint64(append(dst, byte(^seconds>>63)), seconds)
	dst = binary.BigEndian.AppendUint32(dst, uint32(m.time.Nanosecond()))
	if m.dropZone || m.time.Location() == time.UTC {
		return append(dst, utcMark...), nil
	}
	_, offset := m.time.Zone()
	return binary.BigEndian.AppendUint32(dst, uint32(offset)), nil
}

func (m *timeMarshaler) UnmarshalBinary(src []byte) error {
	seconds, nanoseconds, zone := binary.BigEndian.Uint64(src[1:]), binary.BigEndian.Uint32(src[9:]), src[13:]
	*m.time = time.Unix(int64(seconds)-secondsTo1970, int64(nanoseconds))
	if string(zone) == utcMark {
		*m.time = m.time.UTC()
		return nil
	}
	offset := int(int32(binary.BigEndian.Uint32(zone)))
	if _, local := m.time.Zone(); offset != local {
		if m.lastZone == nil || offset != m.lastOffset {
			m.lastOffset, m.lastZone = offset, time.FixedZone("", offset)
		}
		*m.time = m.time.In(m.lastZone)
	}
	return nil
}

// bindBigInt puts the magnitude's size, with the number's sign, before the
// magnitude, which is inverted for a negative number.
func bindBigInt(p *big.Int) field {
	const wordSize = bits.UintSize / 8
	var words numberChunks[big.Word]
	var buffer []byte
	return field{
		func(dst []byte) []byte {
			size := (p.BitLen() + 7) / 8
			dst = slices.Grow(appendNumber(dst, p.Sign()*size), size)
			if magnitude := p.FillBytes(dst[len(dst) : len(dst)+size]); p.Sign() < 0 {
				Invert(magnitude)
			}
			return dst[:len(dst)+size]
		},
		func(src []byte) []byte {
			signed, src := cutNumber[int](src)
			size := max(signed, -signed)
			p.SetBits(words.take((size + wordSize - 1) / wordSize)) // room for SetBytes
			if signed >= 0 {
				p.SetBytes(src[:size])
			} else {
				buffer = append(buffer[:0], src[:size]...)
				Invert(buffer)
				p.Neg(p.SetBytes(buffer))
			}
			return src[size:]
		},
	}
}
