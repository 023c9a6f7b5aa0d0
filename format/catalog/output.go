package catalog

import (
	"fmt"

	"example.com/tuskless/format/row"
	"example.com/tuskless/output"
)

func writable(name string) (Format, error) {
	format, err := Lookup(name)
	if err == nil && format.Output == nil {
		err = fmt.Errorf("%s can be read, but not written", name)
	}
	return format, err
}

// LacksSchema reports whether To names a format that needs a schema, and Schema is empty.
func (o Options) LacksSchema() bool {
	format, _ := Lookup(o.To)
	return format.NeedsSchema && o.Schema == ""
}

// Output returns the format that To names, with Schema.
func (o Options) Output() (output.Format[*row.Row, struct{}], error) {
	format, err := writable(o.To)
	if err != nil {
		return nil, err
	}
	var schema row.Schema
	if o.Schema != "" {
		if schema, err = row.ParseSchema(o.Schema); err != nil {
			return nil, err
		}
	}
	return format.Output(schema), nil
}
