package ordered

import (
	"reflect"
	"strings"
)

// Decoded values are cut from shared chunks of this many bytes, so that most need
// no allocation and one that is kept pins little. No part of a chunk is used twice.
const chunkSize = 4 << 10

// textChunks are shared by the fields of one variable.
type textChunks struct {
	strings stringChunks
	bytes   numberChunks[byte]
}

// stringChunks makes strings.
type stringChunks struct{ chunk strings.Builder }

func (c *stringChunks) clone(text []byte) string {
	if len(text) > c.chunk.Cap()-c.chunk.Len() {
		if len(text) > chunkSize/2 {
			return string(text)
		}
		c.chunk.Reset()
		c.chunk.Grow(chunkSize)
	}
	c.chunk.Write(text)
	return c.chunk.String()[c.chunk.Len()-len(text):]
}

// numberChunks makes slices of numbers, with no capacity to spare.
type numberChunks[T number] struct {
	chunk []T
	used  int
}

func (c *numberChunks[T]) take(n int) []T {
	if n > len(c.chunk)-c.used {
		length := chunkSize / int(reflect.TypeFor[T]().Size())
		if n > length/2 {
			return make([]T, n)
		}
		c.chunk, c.used = make([]T, length), 0
	}
	c.used += n
	return c.chunk[c.used-n : c.used : c.used]
}

// clone keeps nil apart from empty, as slices.Clone does.
func (c *numberChunks[T]) clone(list []T) []T {
	switch {
	case list == nil:
		return nil
	case len(list) == 0:
		return []T{}
	}
	room := c.take(len(list))
	copy(room, list)
	return room
}

// valueChunks makes room for values of any type. A chunk pins all that its values
// point to, so the size of their encodings counts towards filling it.
type valueChunks struct {
	sliceType    reflect.Type
	chunk        reflect.Value
	used, length int
	weight       int
}

// take returns the place in c.chunk of n unused values.
func (c *valueChunks) take(n, encodedSize int) (start int) {
	weight := n*int(c.sliceType.Elem().Size()) + encodedSize
	if c.weight += weight; c.weight > chunkSize || n > c.length-c.used {
		c.length, c.used, c.weight = n*max(1, chunkSize/weight), 0, weight
		c.chunk = reflect.MakeSlice(c.sliceType, c.length, c.length)
	}
	c.used += n
	return c.used - n
}
