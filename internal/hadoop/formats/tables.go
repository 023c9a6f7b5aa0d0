package formats

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/tuskless/input"
)

// wholeTables gives each CSV or TSV file one split of its own, so that a script
// sees the file's header once, first, and no quoted field is cut.
type wholeTables struct{ input.Format[int64, []byte] }

const wholeNote = "a script gets its header and whole quoted fields; "

func (f wholeTables) Splits(ctx context.Context, env input.Env, paths []string) ([]input.Split, error) {
	cut, err := f.Format.Splits(ctx, env, paths)
	if err != nil || env.MaxSplit > 0 {
		return cut, err
	}
	splits := cut[:0] // a copy of a long list would fill a small budget
	if slices.ContainsFunc(cut, func(split input.Split) bool { return len(split.Rest) > 0 }) {
		splits = nil // the result may be longer, and pieces may lie in cut's own array
	}
	for _, split := range cut {
		rest := split.Rest
		split.Rest = nil
		splits = appendPiece(splits, env, split, false)
		for _, piece := range rest {
			splits = appendPiece(splits, env, piece, true)
		}
	}
	return splits, nil
}

// appendPiece joins the pieces of a table again. A piece that was combined with
// the one before stays so, unless either is of a table.
func appendPiece(splits []input.Split, env input.Env, piece input.Split, combined bool) []input.Split {
	last := len(splits) - 1
	switch table := tableFormat(env, piece.File.Path); {
	case table != "" && piece.Start > 0:
		splits[last].Length += piece.Length
		splits[last].Note = wholeNote + "-inputformat " + table + " cuts it, and gives each script both"
	case combined && table == "" && tableFormat(env, splits[last].File.Path) == "":
		splits[last].Rest, splits[last].Memory = append(splits[last].Rest, piece), max(splits[last].Memory, piece.Memory)
	default:
		return append(splits, piece)
	}
	return splits
}

// tableFormat returns "csv", "tsv" or "". It goes by the file's suffix, under that of any compression.
func tableFormat(env input.Env, name string) string {
	name = strings.ToLower(name)
	if suffix := path.Ext(name); env.Codecs.BySuffix(name) != nil || suffix == ".bgz" || suffix == ".gzip" || suffix == ".zstd" {
		name = strings.TrimSuffix(name, suffix)
	}
	if suffix := path.Ext(name); suffix == ".csv" || suffix == ".tsv" {
		return suffix[1:]
	}
	return ""
}

// TableHint returns advice for a large table that was kept whole though it
// could be cut, and "" for any other split.
func TableHint(split input.Split) string {
	const large = 128 << 20
	if split.Length < large || !strings.HasPrefix(split.Note, wholeNote) {
		return ""
	}
	return fmt.Sprintf("one mapper reads all of %s, so that %s", split.File.Path, split.Note)
}
