// Package mixed cuts an input whose files are of several formats.
package mixed

import (
	"cmp"

	"example.com/tuskless/input"
	"example.com/tuskless/storage"
)

// mostPaths keeps a format from making a second list of a great many files.
const mostPaths = 4096

// Splits calls cut for each run of files of one kind, and joins the splits in order.
// kinds has an element for each file, and files are as [input.List] gave them.
func Splits[Kind comparable](env input.Env, files []storage.Info, kinds []Kind,
	cut func(env input.Env, kind Kind, paths []string) ([]input.Split, error),
) (all []input.Split, _ error) {
	var total int64
	for _, file := range files {
		total += file.Size
	}
	env = env.Listed()
	var paths []string
	for i, file := range files {
		paths = append(paths, input.Literal(storage.URI(file.Path)))
		if i+1 < len(files) && kinds[i+1] == kinds[i] && len(paths) < mostPaths {
			continue
		}
		if env.Maps > 0 && len(paths) < len(files) { // or else each run would get that many
			share := max(total/int64(env.Maps), 1)
			env.Maps, env.MaxSplit = 0, min(cmp.Or(env.MaxSplit, share), share)
		}
		splits, err := cut(env, kinds[i], paths)
		if err != nil || len(paths) == len(files) {
			return splits, err
		}
		if all == nil {
			all = make([]input.Split, 0, len(files))
		}
		all, paths = append(all, splits...), nil
	}
	return all, nil
}
