package parquet

import "github.com/parquet-go/parquet-go/format"

// A footer is what a file says about itself.
type footer struct{ format.FileMetaData }
