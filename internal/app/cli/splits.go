package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"example.com/tuskless/input"
	"example.com/tuskless/internal/app/command"
)

func splitsCommand() command.Command {
	flags := new(flag.FlagSet)
	asJSON := flags.Bool("json", false, `print one {"path","start","length"} for each range`)
	return command.Command{
		Name: "splits", Summary: "show how the input is cut", Usage: "INPUT...", Flags: flags,
		Example: "seq 1000 > numbers\ntuskless splits -D mapreduce.job.maps=3 numbers",
		Details: "Prints the byte ranges that a Streaming job's map tasks would get, and why a file is not cut.",
		Run: inspect(flags, func(ctx context.Context, in *inspection) error {
			splits, err := in.splits(ctx)
			if err != nil {
				return err
			}
			out, write := bufio.NewWriter(os.Stdout), writeTable
			if *asJSON {
				write = writeJSON
			}
			write(out, rangesOf(splits))
			return out.Flush() // which reports any write that failed
		}),
	}
}

// A fileRange is a split, or one of the pieces that it combines.
type fileRange struct {
	Path   string `json:"path"`
	Start  int64  `json:"start"`
	Length int64  `json:"length"`
	// Split is given only if some split has several ranges.
	Split *int `json:"split,omitempty"`

	number int
	note   string
}

func rangesOf(splits []input.Split) []fileRange {
	var ranges []fileRange
	for number, split := range splits {
		for _, piece := range append([]input.Split{split}, split.Rest...) {
			ranges = append(ranges, fileRange{
				Path: piece.File.Path, Start: piece.Start, Length: piece.Length, number: number, note: piece.Note,
			})
		}
	}
	if len(ranges) > len(splits) {
		for i := range ranges {
			ranges[i].Split = &ranges[i].number
		}
	}
	return ranges
}

func writeJSON(out io.Writer, ranges []fileRange) {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for _, r := range ranges {
		_ = encoder.Encode(r)
	}
}

func writeTable(out io.Writer, ranges []fileRange) {
	var largest int64
	for _, r := range ranges {
		largest = max(largest, r.Start, r.Length)
	}
	width := max(len("LENGTH"), len(strconv.FormatInt(largest, 10)))
	row := func(split, start, length any, file string) {
		_, _ = fmt.Fprintf(out, "%5v  %*v  %*v  %s\n", split, width, start, width, length, file)
	}
	row("SPLIT", "START", "LENGTH", "FILE")
	for _, r := range ranges {
		file := r.Path
		if strings.ContainsFunc(file, func(c rune) bool { return !strconv.IsPrint(c) }) {
			file = strconv.Quote(file)
		}
		if r.note != "" {
			file += "  (" + r.note + ")"
		}
		row(r.number, r.Start, r.Length, file)
	}
}
