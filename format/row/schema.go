package row

import "time"

// A Schema lists the fields of rows, or of an object in them.
type Schema []Field

// A Field is a name and its type.
type Field struct {
	Name string
	Type
}

// A Type is all that a file can say about a field, so that a copy loses nothing.
type Type struct {
	// Kind is never Absent. It is Null if nothing but nulls is known.
	Kind Kind
	// Required says that the value is never null.
	Required bool

	// Bits is an Int's width; zero means 64. An Unsigned one that is too large for
	// an int64 is a Number in a row.
	Bits     int
	Unsigned bool
	// Precision counts a Number's digits, and Scale those after the point.
	Precision, Scale int
	// Unit is the step of a Time or Clock; zero leaves it to the format. A Local one
	// is what a wall clock showed, kept as if that were UTC.
	Unit  time.Duration
	Local bool
	// Meaning is "uuid", "json" or "enum" for Text that a file marks so.
	Meaning string

	// Fields has an Object's fields, a List's element, or a Map's key and value.
	Fields Schema
}

// Names returns the names of the fields.
func (s Schema) Names() []string {
	names := make([]string, len(s))
	for i, field := range s {
		names[i] = field.Name
	}
	return names
}
