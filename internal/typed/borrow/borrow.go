// Package borrow overwrites borrowed bytes as they expire, when a job runs under
// go test. Code that keeps such bytes would otherwise work on small inputs, whose
// buffers are never reused. In any other program the package changes nothing.
package borrow

import (
	"reflect"
	"testing"

	"example.com/tuskless/input"
)

const (
	expired   = 0xDB // no UTF-8 text has two in a row
	arenaSize = 16 << 10
)

// A lender hands out copies that are valid until the next call of expire.
type lender struct {
	arena []byte // its length is what has been used
	lent  [][]byte
}

func (l *lender) lend(data []byte) []byte {
	if len(data) == 0 {
		return data
	}
	if len(data) > cap(l.arena)-len(l.arena) {
		if l.arena = l.arena[:0]; len(data) > cap(l.arena) || len(l.lent) > 0 {
			l.arena = make([]byte, 0, max(arenaSize, 2*len(data)))
		}
	}
	start := len(l.arena)
	l.arena = append(l.arena, data...)
	data = l.arena[start:len(l.arena):len(l.arena)]
	l.lent = append(l.lent, data)
	return data
}

func (l *lender) expire() {
	for _, data := range l.lent {
		for i := range data {
			data[i] = expired
		}
	}
	l.lent = l.lent[:0]
}

// Decoder returns decode, changed so that each result expires with the next call.
func Decoder[T any](decode func([]byte) T) func([]byte) T {
	if !testing.Testing() || len(byteSlices(new(T))) == 0 {
		return decode
	}
	var l lender
	return func(encoded []byte) T {
		l.expire()
		return decode(l.lend(encoded))
	}
}

// Reader returns r, changed so that each record expires with the next call of Next.
func Reader[K, V any](r input.Reader[K, V]) input.Reader[K, V] {
	if !testing.Testing() {
		return r
	}
	strict := &reader[K, V]{Reader: r}
	strict.slices = append(byteSlices(&strict.key), byteSlices(&strict.value)...)
	return strict
}

type reader[K, V any] struct {
	input.Reader[K, V]
	lender
	key    K
	value  V
	slices []reflect.Value // those in key and value
}

func (r *reader[K, V]) Next() (_ K, _ V, err error) {
	r.expire()
	r.key, r.value, err = r.Reader.Next()
	for _, slice := range r.slices {
		slice.SetBytes(r.lend(slice.Bytes()))
	}
	return r.key, r.value, err
}

// byteSlices returns the byte slices that lie in *pointer itself.
func byteSlices(pointer any) (found []reflect.Value) {
	var visit func(reflect.Value)
	visit = func(v reflect.Value) {
		switch {
		case !v.CanSet():
		case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
			found = append(found, v)
		case v.Kind() == reflect.Struct:
			for _, field := range v.Fields() {
				visit(field)
			}
		case v.Kind() == reflect.Array:
			for i := range v.Len() {
				visit(v.Index(i))
			}
		}
	}
	visit(reflect.ValueOf(pointer).Elem())
	return found
}
