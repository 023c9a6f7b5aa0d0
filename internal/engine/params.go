package engine

import (
	"bytes"
	"encoding"
	"encoding/gob"
	"fmt"
	"reflect"
	"slices"
)

// encodeParams refuses parameters that a worker would not get whole.
func encodeParams[P any](params P) ([]byte, error) {
	var encoded bytes.Buffer
	if err := eachLayer(reflect.ValueOf(&params), gob.NewEncoder(&encoded).EncodeValue); err != nil {
		return nil, err
	}
	arrived, err := decodeParams[P](encoded.Bytes())
	if err != nil {
		return nil, err
	}
	if path, lost := firstLoss(reflect.ValueOf(&params).Elem(), reflect.ValueOf(&arrived).Elem()); lost {
		return nil, fmt.Errorf("workers would not get the parameter %v%s: encoding/gob drops unexported fields, "+
			"functions, channels and pointers to zero", reflect.TypeFor[P](), path)
	}
	return encoded.Bytes(), nil
}

func decodeParams[P any](encoded []byte) (params P, err error) {
	err = eachLayer(reflect.ValueOf(&params), gob.NewDecoder(bytes.NewReader(encoded)).DecodeValue)
	return params, err
}

// eachLayer passes a pointer to code, and then one to each struct that gob would
// drop only because it is embedded under an unexported name.
func eachLayer(pointer reflect.Value, code func(reflect.Value) error) error {
	if err := code(pointer); err != nil || pointer.Elem().Kind() != reflect.Struct {
		return err
	}
	for field, value := range pointer.Elem().Fields() {
		if field.Anonymous && !field.IsExported() && value.Kind() == reflect.Struct && hasExported(field.Type) {
			if err := eachLayer(reflect.NewAt(field.Type, value.Addr().UnsafePointer()), code); err != nil {
				return err
			}
		}
	}
	return nil
}

func hasExported(t reflect.Type) bool {
	return slices.ContainsFunc(slices.Collect(t.Fields()), reflect.StructField.IsExported)
}

// firstLoss returns the path to something that sent holds and arrived lacks.
func firstLoss(sent, arrived reflect.Value) (path string, lost bool) {
	switch kind := sent.Kind(); {
	case sent.IsZero(), (kind == reflect.Slice || kind == reflect.Map) && sent.Len() == 0:
		return "", false
	case encodesItself(sent.Type()) && sent.CanInterface():
		return "", false
	case kind == reflect.Struct:
		for i := range sent.NumField() {
			if path, lost := firstLoss(sent.Field(i), arrived.Field(i)); lost {
				return "." + sent.Type().Field(i).Name + path, true
			}
		}
	case kind == reflect.Map || kind == reflect.Slice || kind == reflect.Array:
		if arrived.Len() != sent.Len() {
			return "", true
		}
		for key, element := range sent.Seq2() {
			var twin reflect.Value
			if kind == reflect.Map {
				twin = arrived.MapIndex(key)
			} else {
				twin = arrived.Index(int(key.Int()))
			}
			if !twin.IsValid() {
				return fmt.Sprintf("[%v]", key), true
			} else if path, lost := firstLoss(element, twin); lost {
				return fmt.Sprintf("[%v]%s", key, path), true
			}
		}
	case arrived.IsZero():
		return "", true
	case kind == reflect.Interface && sent.Elem().Type() != arrived.Elem().Type():
		return "", true
	case kind == reflect.Pointer || kind == reflect.Interface:
		return firstLoss(sent.Elem(), arrived.Elem())
	}
	return "", false
}

func encodesItself(t reflect.Type) bool {
	t = reflect.PointerTo(t)
	return t.Implements(reflect.TypeFor[gob.GobEncoder]()) || t.Implements(reflect.TypeFor[encoding.BinaryMarshaler]())
}
