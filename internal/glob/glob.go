// Package glob finds files by Hadoop's patterns: ?, *, [a-c], [^a], [!a],
// {x,y} and \c. Wildcards never match a slash.
package glob

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"syscall"

	"example.com/tuskless/storage"
)

// maxFolders is how many folders the wildcards of one pattern may lead through.
// Links that lead back up would otherwise let */*/*/… grow without bound.
const maxFolders = 1_000_000

// Find returns what pattern matches, each path once, in name order.
func Find(ctx context.Context, fsys storage.FS, pattern string) ([]storage.Info, error) {
	alternatives, err := expandBraces(pattern)
	if err != nil {
		return nil, err
	}
	s := search{fsys: fsys, found: map[string]storage.Info{}}
	for _, alternative := range alternatives {
		steps, err := parse(alternative)
		if err != nil {
			return nil, err
		}
		if err := s.follow(ctx, "", steps); err != nil {
			return nil, err
		}
	}
	return slices.SortedFunc(maps.Values(s.found), func(a, b storage.Info) int { return strings.Compare(a.Path, b.Path) }), nil
}

// A step goes down a literal path and then, unless wildcard is empty, to the
// entries there that match it.
type step struct{ literal, wildcard string }

// parse cuts a pattern without braces into steps. The first literal keeps any
// scheme, host and leading slash, which only the storage understands.
func parse(pattern string) ([]step, error) {
	var steps []step
	var literal strings.Builder
	for element := range strings.SplitAfterSeq(pattern, "/") {
		if name, ok := Literal(element); ok {
			literal.WriteString(name)
			continue
		}
		wildcard, err := forMatch(strings.TrimSuffix(element, "/"))
		if err != nil {
			return nil, err
		}
		steps = append(steps, step{literal.String(), wildcard})
		literal.Reset()
	}
	if literal.Len() > 0 {
		steps = append(steps, step{literal: literal.String()})
	}
	return steps, nil
}

type search struct {
	fsys    storage.FS
	found   map[string]storage.Info
	folders int
}

// follow takes steps from a folder, which is empty or ends with a slash.
func (s *search) follow(ctx context.Context, folder string, steps []step) error {
	if err := ctx.Err(); err != nil || len(steps) == 0 {
		return err
	}
	step, place := steps[0], folder+steps[0].literal
	if place == "" {
		place = "."
	}
	place, err := s.fsys.Abs(place)
	if err != nil {
		return err
	}
	if step.wildcard == "" {
		info, err := s.fsys.Stat(ctx, place)
		if err == nil {
			s.found[info.Path] = info
		}
		return unlessAbsent(err)
	}
	entries, err := s.list(ctx, place, step.wildcard)
	if err != nil {
		return unlessAbsent(err)
	}
	for _, entry := range entries {
		switch matches, _ := path.Match(step.wildcard, path.Base(entry.Path)); {
		case matches && len(steps) == 1:
			s.found[entry.Path] = entry
		case matches && entry.Mode.IsDir():
			if s.folders++; s.folders > maxFolders {
				return badPattern("it leads through more than the limit of %d folders", maxFolders)
			}
			if err := s.follow(ctx, storage.URI(entry.Path)+"/", steps[1:]); err != nil {
				return err
			}
		}
	}
	return nil
}

// list leaves out, where the store can, the entries that start otherwise than wildcard does.
func (s *search) list(ctx context.Context, folder, wildcard string) ([]storage.Info, error) {
	if lister, ok := storage.For(s.fsys, folder).(storage.PrefixLister); ok {
		return lister.ListPrefix(ctx, folder, wildcard[:strings.IndexAny(wildcard+"*", `*?[\`)])
	}
	return s.fsys.List(ctx, folder)
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG) {
		return nil
	}
	return err
}
