package writable

import (
	"encoding/binary"
	"fmt"
	"math"
)

// A Decoder turns data that has passed [Class.Check] into a Go value.
type Decoder[T any] = func(data []byte) T

// DecoderFor returns nil unless a T can hold every value of the class.
func DecoderFor[T any](c Class) (decode Decoder[T]) {
	var fits bool
	switch d := any(&decode).(type) {
	case *Decoder[[]byte]:
		fits, *d = c.HoldsBytes(), c.Payload
	case *Decoder[string]:
		fits, *d = c.HoldsBytes(), func(data []byte) string { return string(c.Payload(data)) }
	case *Decoder[int32]:
		fits, *d = c.IsInteger() && classes[c].width <= 4, func(data []byte) int32 { return int32(c.Integer(data)) }
	case *Decoder[int64]:
		fits, *d = c.IsInteger(), c.Integer
	case *Decoder[int]:
		fits, *d = c.IsInteger(), func(data []byte) int { return int(c.Integer(data)) }
	case *Decoder[float32]:
		fits, *d = c == Float, func(data []byte) float32 { return float32(c.Float(data)) }
	case *Decoder[float64]:
		fits, *d = c == Float || c == Double, c.Float
	case *Decoder[bool]:
		fits, *d = c == Boolean, func(data []byte) bool { return data[0] != 0 }
	case *Decoder[struct{}]:
		fits, *d = c == Null, func([]byte) struct{} { return struct{}{} }
	}
	if !fits {
		return nil
	}
	return decode
}

// ClassFor returns the class that a T is written as by default.
func ClassFor[T any]() Class {
	switch any((*T)(nil)).(type) {
	case *[]byte, *string:
		return Text
	case *int32:
		return Int
	case *int64, *int:
		return Long
	case *float32:
		return Float
	case *float64:
		return Double
	case *bool:
		return Boolean
	case *struct{}:
		return Null
	}
	return Unknown
}

// An Encoder appends the serialized form of a Go value.
type Encoder[T any] = func(dst []byte, value T) ([]byte, error)

// EncoderFor returns nil unless a T can be written as the class.
func EncoderFor[T any](c Class) (encode Encoder[T]) {
	fits := c == ClassFor[T]()
	switch e := any(&encode).(type) {
	case *Encoder[[]byte]:
		fits, *e = c.HoldsBytes(), bytesEncoder[[]byte](c)
	case *Encoder[string]:
		fits, *e = c.HoldsBytes(), bytesEncoder[string](c)
	case *Encoder[int32]:
		fits, *e = c.IsInteger(), integerEncoder[int32](c)
	case *Encoder[int64]:
		fits, *e = c.IsInteger(), integerEncoder[int64](c)
	case *Encoder[int]:
		fits, *e = c.IsInteger(), integerEncoder[int](c)
	case *Encoder[float32]:
		*e = func(dst []byte, f float32) ([]byte, error) {
			return binary.BigEndian.AppendUint32(dst, math.Float32bits(f)), nil
		}
	case *Encoder[float64]:
		*e = func(dst []byte, f float64) ([]byte, error) {
			return binary.BigEndian.AppendUint64(dst, math.Float64bits(f)), nil
		}
	case *Encoder[bool]:
		*e = func(dst []byte, b bool) ([]byte, error) {
			if b {
				return append(dst, 1), nil
			}
			return append(dst, 0), nil
		}
	case *Encoder[struct{}]:
		*e = func(dst []byte, _ struct{}) ([]byte, error) { return dst, nil }
	}
	if !fits {
		return nil
	}
	return encode
}

func bytesEncoder[T []byte | string](c Class) Encoder[T] {
	return func(dst []byte, payload T) ([]byte, error) {
		return append(c.AppendLength(dst, len(payload)), payload...), nil
	}
}

func integerEncoder[T int | int32 | int64](c Class) Encoder[T] {
	return func(dst []byte, n T) ([]byte, error) {
		switch {
		case !c.fits(int64(n)):
			return dst, fmt.Errorf("%d is out of the range of %s", n, c)
		case c.isVint():
			return AppendVint(dst, int64(n)), nil
		}
		return appendFixed(dst, int64(n), classes[c].width), nil
	}
}
