package row

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"example.com/tuskless/output"
)

// Output writes structs or rows to a format whose files have a schema. T is a struct
// or [Row]. Each record's fields are put in the schema's order and cast to its types.
// A field that a record lacks is null, and a value that the schema has no field for
// is an error.
type Output[T any] struct {
	Sink Sink
	// Schema, if it is nil, is that of the struct T.
	Schema Schema
}

func isRow[T any]() bool { return reflect.TypeFor[T]() == reflect.TypeFor[Row]() }

// Check refuses a T that cannot be written with the schema.
func (o Output[T]) Check() error {
	_, err := o.schema()
	return err
}

func (o Output[T]) schema() (Schema, error) {
	if isRow[T]() {
		if o.Schema == nil {
			return nil, errors.New("writing a row.Row needs a schema: set the format's Columns")
		}
		return o.Schema, nil
	}
	own, err := SchemaOf[T]()
	if err != nil {
		return nil, err
	}
	for _, field := range own {
		if o.Schema == nil && field.holdsUnknown() {
			return nil, fmt.Errorf("field %q holds a row.Value, which has no type: name one in its tag, or set the format's Columns", field.Name)
		}
		if o.Schema != nil && !slices.ContainsFunc(o.Schema, func(f Field) bool { return f.Name == field.Name }) {
			return nil, notInSchema(field.Name, o.Schema)
		}
	}
	if o.Schema == nil {
		return own, nil
	}
	return o.Schema, nil
}

func (f Field) holdsUnknown() bool {
	return f.Kind == Null || slices.ContainsFunc(f.Fields, Field.holdsUnknown)
}

func notInSchema(name string, schema Schema) error {
	return fmt.Errorf("the schema has no field %q%s", name, nearNames(name, schema.Names()))
}

// Create implements [output.Format].
func (o Output[T]) Create(ctx context.Context, part output.Part) (output.Writer[T, struct{}], error) {
	schema, err := o.schema()
	if err != nil {
		return nil, err
	}
	w := &writer[T]{schema: schema, row: Row{schema.Names(), make([]Value, len(schema))}, columns: map[string]int{}}
	for i, field := range schema {
		w.columns[field.Name] = i
	}
	if w.encode, err = Encoder[T](); err != nil {
		return nil, err
	}
	if w.sink, err = o.Sink(ctx, part, schema); err != nil {
		return nil, err
	}
	return w, nil
}

type writer[T any] struct {
	sink    output.Writer[Row, struct{}]
	schema  Schema
	columns map[string]int
	encode  func(*T) (Row, error)

	record  T // kept here, or each one would be allocated
	names   []string
	places  []int // in the schema, of each of names, or -1
	row     Row
	scratch []byte
}

func (w *writer[T]) Write(record T, _ struct{}) error {
	w.record = record
	r, err := w.encode(&w.record)
	if err != nil {
		return err
	}
	if !SameNames(r.Names, w.names) {
		w.learn(r.Names)
	}
	values := w.row.Values
	clear(values)
	for i, place := range w.places {
		if place >= 0 {
			values[place] = r.Values[i]
		} else if !r.Values[i].IsNull() {
			return notInSchema(r.Names[i], w.schema)
		}
	}
	w.scratch = w.scratch[:0]
	for i := range values {
		if values[i], err = Cast(values[i], &w.schema[i].Type, &w.scratch); err != nil {
			return inField(w.schema[i].Name, err)
		}
	}
	return w.sink.Write(w.row, struct{}{})
}

func (w *writer[T]) learn(names []string) {
	w.names, w.places = names, w.places[:0]
	for _, name := range names {
		place, found := w.columns[name]
		if !found {
			place = -1
		}
		w.places = append(w.places, place)
	}
}

func (w *writer[T]) Close() error { return w.sink.Close() }
