package writable

import (
	"errors"
	"fmt"
	"slices"
)

// In typed bytes, each value starts with one of these codes.
const (
	typeBytes = iota
	typeByte
	typeBoolean
	typeInt
	typeLong
	typeFloat
	typeDouble
	typeString
	typeVector
	typeList
	typeMap

	// The codes from typeWritable to lastUserType are followed by bytes.
	typeWritable = 50
	lastUserType = 200
	endOfList    = 255
)

// maxNesting is how deep vectors, lists and maps may lie in one another.
const maxNesting = 1000

var numberTypes = [...]Class{typeByte: Byte, typeBoolean: Boolean, typeInt: Int, typeLong: Long, typeFloat: Float, typeDouble: Double}

func isNumber(code byte) bool    { return typeByte <= code && code <= typeDouble }
func isContainer(code byte) bool { return typeVector <= code && code <= typeMap }

var errEndOfList = errors.New("the type code 255 ends no list")

// SkipTyped passes one value of typed bytes, and checks it.
func (c *Cursor) SkipTyped() error { return c.skipTyped(0) }

func (c *Cursor) skipTyped(depth int) error {
	first, err := c.take(1)
	if err != nil {
		return err
	}
	switch code := first[0]; {
	case code == typeBytes, code == typeString, typeWritable <= code && code <= lastUserType:
		return c.SkipBytes()
	case isNumber(code):
		_, err := c.take(classes[numberTypes[code]].width)
		return err
	case code == endOfList:
		return errEndOfList
	case !isContainer(code):
		return fmt.Errorf("%d is no type code", code)
	case depth == maxNesting:
		return fmt.Errorf("values are nested more than %d deep", maxNesting)
	default:
		return c.skipItems(code, depth+1)
	}
}

func (c *Cursor) skipItems(code byte, depth int) error {
	for code == typeList {
		start := c.At
		if err := c.skipTyped(depth); errors.Is(err, errEndOfList) && c.At == start+1 {
			return nil
		} else if err != nil {
			return err
		}
	}
	n, err := c.length()
	if code == typeMap {
		n *= 2
	}
	for ; n > 0 && err == nil; n-- {
		err = c.skipTyped(depth)
	}
	return err
}

func isTyped(data []byte) bool {
	c := Cursor{Data: data}
	return c.SkipTyped() == nil && c.At == len(data)
}

// AppendTyped appends a value of the class as typed bytes. For a class that
// holds bytes, data is its payload.
func (c Class) AppendTyped(dst, data []byte) []byte {
	switch c {
	case TypedBytes:
	case Text:
		dst = appendFixed(append(dst, typeString), int64(len(data)), 4)
	case Bytes:
		dst = appendFixed(append(dst, typeBytes), int64(len(data)), 4)
	case VInt:
		return appendFixed(append(dst, typeInt), c.Integer(data), 4)
	case VLong:
		return appendFixed(append(dst, typeLong), c.Integer(data), 8)
	case Null, Short: // have no code, so they go with their class's name
		name := c.String()
		dst = appendFixed(append(dst, typeWritable), int64(4+len(name)+len(data)), 4)
		dst = append(appendFixed(dst, int64(len(name)), 4), name...)
	default:
		dst = append(dst, byte(slices.Index(numberTypes[:], c)))
	}
	return append(dst, data...)
}
