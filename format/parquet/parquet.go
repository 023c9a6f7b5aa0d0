// Package parquet reads and writes Apache Parquet files as rows.
package parquet

import "example.com/tuskless/format/row"

// Rows is the format of Parquet files. T is a struct or [row.Row], and the key is
// the row's number in its file, from 0. The zero value is ready for use.
type Rows[T any] struct {
	// Fields names the fields to read when T is [row.Row]; nil reads all.
	Fields []string
	// Columns is the schema to write. If it is nil, that is T's own.
	Columns row.Schema
}
