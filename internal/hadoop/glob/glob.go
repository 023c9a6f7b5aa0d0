// Package glob finds files by Hadoop's patterns: ?, *, [a-c], [^a], [!a],
// {x,y} and \c. Wildcards never match a slash.
package glob

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"example.com/tuskless/storage"
)

// maxFolders is how many folders the wildcards of one pattern may lead through.
// Links that lead back up would otherwise let */*/*/… grow without bound.
const maxFolders = 1_000_000

// Find returns what pattern matches, each path once, in name order. A pattern
// that is itself the name of a file or folder matches only that.
func Find(ctx context.Context, fsys storage.FS, pattern string) ([]storage.Info, error) {
	found, _, err := Search(ctx, fsys, pattern)
	return found, err
}

// Search is [Find] that also returns the alternatives of the pattern's braces
// that match nothing.
func Search(ctx context.Context, fsys storage.FS, pattern string) (found []storage.Info, unmatched []string, err error) {
	if name, ok := Literal(pattern); !ok || name != pattern {
		if info, exists := Named(ctx, fsys, pattern); exists {
			return []storage.Info{info}, nil, nil
		}
	}
	alternatives, err := expandBraces(pattern)
	if err != nil {
		return nil, nil, err
	}
	s := search{fsys: fsys}
	for _, alternative := range slices.Backward(alternatives) { // in the order written
		steps, err := parse(alternative)
		if err != nil {
			return nil, nil, err
		}
		before := len(s.found)
		if err := s.follow(ctx, "", steps); err != nil {
			return nil, nil, err
		}
		if len(s.found) == before {
			unmatched = append(unmatched, alternative)
		} else if len(s.found) > 2*s.distinct { // alternatives may overlap without bound
			s.dropRepeats()
		}
	}
	s.dropRepeats()
	return s.found, unmatched, nil
}

// Named describes the file, folder or dangling link that has exactly this name.
// Any failure counts as absence, since a store may refuse a pattern as a name.
func Named(ctx context.Context, fsys storage.FS, name string) (info storage.Info, exists bool) {
	// Abs would reduce "*/../x" to "x", though there is no folder named "*".
	if at := strings.LastIndex(name+"/", "/../"); at > 0 {
		if _, exists := Named(ctx, fsys, name[:at]); !exists {
			return info, false
		}
	}
	place, err := fsys.Abs(name)
	if err != nil {
		return info, false
	}
	if info, err = fsys.Stat(ctx, place); err == nil {
		return info, true
	}
	if _, hasLinks := storage.For(fsys, place).(storage.Resolver); !hasLinks {
		return info, false
	}
	folder, base := path.Split(place)
	names, _ := storage.Names(ctx, fsys, folder)
	return storage.Info{Path: place, Mode: fs.ModeSymlink}, slices.Contains(names, base)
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
	fsys     storage.FS
	found    []storage.Info
	distinct int // how many were found when repeats were last dropped
	folders  int
}

// dropRepeats sorts what was found, and keeps each path once.
func (s *search) dropRepeats() {
	slices.SortFunc(s.found, func(a, b storage.Info) int { return strings.Compare(a.Path, b.Path) })
	s.found = slices.CompactFunc(s.found, func(a, b storage.Info) bool { return a.Path == b.Path })
	s.distinct = len(s.found)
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
		return unlessAbsent(err)
	}
	if step.wildcard == "" {
		info, err := s.fsys.Stat(ctx, place)
		if err == nil {
			s.found = append(s.found, info)
		}
		return unlessAbsent(err)
	}
	entries, err := s.list(ctx, place, step.wildcard)
	if err != nil {
		return unlessAbsent(err)
	}
	entries = slices.DeleteFunc(entries, func(entry storage.Info) bool {
		matches, _ := path.Match(step.wildcard, path.Base(entry.Path))
		return !matches || len(steps) > 1 && !entry.Mode.IsDir()
	})
	switch {
	case len(steps) > 1:
		return s.followEach(ctx, entries, steps[1:])
	case len(s.found) == 0:
		s.found = entries // a copy of a large folder's list would double the memory
	default:
		s.found = append(s.found, entries...)
	}
	return nil
}

func (s *search) followEach(ctx context.Context, folders []storage.Info, steps []step) error {
	for _, folder := range folders {
		if s.folders++; s.folders > maxFolders {
			return badPattern("it leads through more than the limit of %d folders", maxFolders)
		}
		if err := s.follow(ctx, storage.URI(folder.Path)+"/", steps); err != nil {
			return err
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
