// Package builtin is Hadoop's library of mapper and reducer classes, in Go.
package builtin

import (
	"iter"
	"slices"

	"example.com/tuskless/internal/hadoop/formats"
	"example.com/tuskless/internal/hadoop/settings"
)

type (
	// Records are a step's input. A reducer's come sorted.
	Records = iter.Seq2[[]byte, []byte]
	// An Emitter takes a record that a step made.
	Emitter = func(key, value []byte) error
)

// A Class is one of the classes with its settings, as plain data. The zero value
// passes records on as they are.
type Class struct {
	Kind Kind
	// Number is the class of the counts of Tokens, Regex and Sum.
	Number formats.Column
	Regex  regex
	Fields selection
}

// A Kind is what a class does.
type Kind int

// Package aggregate does the work of Aggregate and AggregateCombiner.
const (
	Identity Kind = iota
	Inverse
	Tokens
	Regex
	Fields
	Sum
	Aggregate
	AggregateCombiner
)

var mappers = []formats.Class[Class]{
	{Name: "IdentityMapper"},
	{Name: "InverseMapper", Is: Class{Kind: Inverse}},
	{Name: "TokenCountMapper", Is: Class{Kind: Tokens, Number: formats.Longs}},
	{Name: "TokenCounterMapper", Is: Class{Kind: Tokens, Number: formats.Ints}},
	{Name: "RegexMapper", Is: Class{Kind: Regex, Number: formats.Longs}},
	{Name: "FieldSelectionMapReduce", Is: Class{Kind: Fields}},
}

var reducers = []formats.Class[Class]{
	{Name: "IdentityReducer"},
	{Name: "LongSumReducer", Is: Class{Kind: Sum, Number: formats.Longs}},
	{Name: "IntSumReducer", Is: Class{Kind: Sum, Number: formats.Ints}},
	{Name: "FieldSelectionMapReduce", Is: Class{Kind: Fields}},
	{Name: "ValueAggregatorReducer", Is: Class{Kind: Aggregate}},
	{Name: "ValueAggregatorCombiner", Is: Class{Kind: AggregateCombiner}},
}

// Knows reports whether name is a class of any role.
func Knows(name string) bool {
	_, err := formats.Find(slices.Concat(mappers, reducers), name)
	return err == nil
}

// Mapper returns a class for the records of a format.
func Mapper(name string, values settings.Values, format formats.Input) (Class, error) {
	found, err := formats.Find(mappers, name)
	class := found.Is
	switch class.Kind {
	case Regex:
		class.Regex, err = readRegex(values)
	case Fields:
		class.Fields, err = mapSelection(values, format.SendsKey())
	}
	return class, err
}

// Reducer returns a class that reduces or combines.
func Reducer(name string, values settings.Values) (Class, error) {
	found, err := formats.Find(reducers, name)
	class := found.Is
	if class.Kind == Fields {
		class.Fields, err = reduceSelection(values)
	}
	return class, err
}

// Shape returns the shape of what the class makes of records.
func (c Class) Shape(in formats.Shape) formats.Shape {
	switch c.Kind {
	case Identity:
		return in
	case Inverse:
		return formats.Shape{Key: in.Value, Value: in.Key}
	case Tokens, Regex:
		return formats.Shape{Key: formats.Texts, Value: c.Number}
	case Sum:
		return formats.Shape{Key: in.Key, Value: c.Number}
	case Fields:
		return c.Fields.Shape
	}
	return formats.TextShape()
}

// Run runs the class on records of a shape.
func (c Class) Run(in Records, shape formats.Shape, emit Emitter) error {
	each := emit
	switch c.Kind {
	case Inverse:
		each = func(key, value []byte) error { return emit(value, key) }
	case Tokens:
		each = tokenCounter(shape.Value, AppendNumber(nil, c.Number, 1), emit)
	case Regex:
		each = c.Regex.counter(shape.Value, AppendNumber(nil, c.Number, 1), emit)
	case Fields:
		each = c.Fields.selector(shape, emit)
	case Sum:
		return sum(in, shape, c.Number, emit)
	}
	for key, value := range in {
		if err := each(key, value); err != nil {
			return err
		}
	}
	return nil
}
