package cli

import (
	"context"
	"math"

	"example.com/tuskless"
	"example.com/tuskless/format/catalog"
	"example.com/tuskless/internal/app/command"
	"example.com/tuskless/internal/app/console"
	"example.com/tuskless/jobs"
)

func convertCommand() command.Command {
	flags, runner := jobFlags()
	var rows catalog.Options
	rows.AddFlags(flags, "as", "record-start")
	return command.Command{
		Name: "convert", Summary: "copy rows to another format", Usage: "INPUT... DIR", Flags: flags,
		Example: `printf 'id,name\n007,Bond\n' | tuskless convert - agents --from csv --to jsonl` + "\ncat agents/part-00000.jsonl",
		Details: "Reads each file by its signature or suffix, and folders to any depth. Rows stay in order.\n" +
			"Without --to, the format is the input's, or jsonl for Avro and WARC.\n" +
			"Without --schema, the columns are the input's, or are found from all rows.",
		Run: func(ctx context.Context, operands []string) error {
			if rows.From == catalog.Text || rows.To == catalog.Text {
				return command.Usagef("convert reads and writes rows, and text has no fields")
			}
			return runner.Drive(ctx, func(ctx context.Context, paths tuskless.Paths, options tuskless.Options) (tuskless.Result, error) {
				if operands[len(operands)-1] == console.StandardOutput && rows.To != "jsonl" {
					// Parts with a header or a footer cannot be joined, so one task writes all rows.
					options.Input.MinSplit, options.Cache = math.MaxInt64/2, ""
				}
				return jobs.Convert(rows)(ctx, paths, options)
			}, operands)
		},
	}
}
