package ordered

import (
	"math"
	"reflect"
)

// Hasher returns Hadoop's hash for an encoded T: that of Text, IntWritable,
// LongWritable, FloatWritable or DoubleWritable. Any other type is hashed as
// the Text of its encoding.
func Hasher[T any]() func(encoded []byte) int32 {
	switch t := reflect.TypeFor[T](); {
	case marshals(t):
	case reflect.Int <= t.Kind() && t.Kind() <= reflect.Uint64:
		return wholeNumber[int32]
	case t.Kind() == reflect.Float32:
		return func(encoded []byte) int32 { return int32(math.Float32bits(float32(floatFrom(encoded)))) }
	case t.Kind() == reflect.Float64:
		return func(encoded []byte) int32 { return int32(math.Float64bits(floatFrom(encoded))) }
	}
	return HashText
}

// HashText returns the hash that Hadoop's Text has for these bytes.
func HashText(text []byte) int32 {
	hash := int32(1)
	for ; len(text) >= 4; text = text[4:] { // four steps in one, which wait for one product
		a, b, c, d := int32(int8(text[0])), int32(int8(text[1])), int32(int8(text[2])), int32(int8(text[3]))
		hash = 31*31*31*31*hash + (31*31*31*a + 31*31*b + 31*c + d)
	}
	for _, b := range text {
		hash = 31*hash + int32(int8(b))
	}
	return hash
}

// Partition returns the reducer that Hadoop chooses for a hash.
func Partition(hash int32, reducers int) int {
	return int(uint32(hash&math.MaxInt32) % uint32(reducers))
}
