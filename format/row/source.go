package row

import (
	"context"

	"example.com/tuskless/input"
	"example.com/tuskless/output"
)

// A Source is the reading half of a format of rows.
type Source interface {
	// Select returns the format that reads at least the given fields. Each row is
	// valid until the next, and the caller does not change it.
	Select(fields Selection) input.Format[int64, *Row]
	// Schema returns all the fields that a split's file declares, or nil if only its
	// rows can tell.
	Schema(ctx context.Context, env input.Env, split input.Split) (Schema, error)
}

// A Sink is the writing half of a format of rows whose files have a schema. The
// writer gets one value for each field, in order, and each is null or of its field's
// type.
type Sink func(ctx context.Context, part output.Part, schema Schema) (output.Writer[Row, struct{}], error)
