package input

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"example.com/tuskless/internal/glob"
	"example.com/tuskless/internal/secret"
	"example.com/tuskless/storage"
)

// List returns the files that paths name, by Hadoop's rules.
//
// Each path is a comma list of patterns, which may hold ?, *, [a-c], [^a],
// [!a], {x,y} and \c. A pattern that matches nothing is tried as a plain name.
// A folder stands for its files, in name order. Names that start with _ or .
// are hidden. A pattern's braces may spell 100,000 paths, and its wildcards may
// lead through 1,000,000 folders.
//
// In a job, "-" is standard input. That and named pipes are first copied to
// scratch files, and are then read like any other file.
//
// The error has a line for each path at fault. It matches [fs.ErrNotExist] if
// an input is missing.
func List(ctx context.Context, env Env, paths []string) ([]storage.Info, error) {
	if len(paths) == 0 {
		return nil, errors.New("no input paths are given")
	}
	l := lister{env: env}
	for _, list := range paths {
		for _, match := range l.matchList(ctx, list) {
			l.add(ctx, match, nil)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	if len(l.faults) > 0 {
		return nil, errors.Join(l.faults...)
	}
	if pipes, ok := env.Storage.(spooler); ok {
		return l.files, pipes.Spool(ctx, l.files)
	}
	return l.files, nil
}

// A spooler is the storage that a job gives its formats: it can make files of pipes.
type spooler interface {
	Spool(ctx context.Context, files []storage.Info) error
}

// Literal escapes path so that [List] takes it as one name and not as a pattern
// or a comma list. Spell a path that List returned with [storage.URI] first, or
// a local one may be looked for in the default store.
func Literal(path string) string { return glob.Escape(path) }

type lister struct {
	env    Env
	files  []storage.Info
	faults []error
}

// matchList returns the files and folders that a comma list names.
func (l *lister) matchList(ctx context.Context, list string) (matches []storage.Info) {
	var faults []error
	patterns := glob.SplitList(list)
	for _, pattern := range patterns {
		if pattern == "" {
			faults = append(faults, fmt.Errorf("the input %q holds an empty path", list))
			continue
		}
		found, err := l.match(ctx, pattern)
		if err != nil {
			faults = append(faults, err)
		}
		matches = append(matches, found...)
	}
	if len(faults) > 0 && len(patterns) > 1 {
		// The commas may be part of one name.
		if found, err := l.match(ctx, Literal(list)); err == nil {
			return found
		}
	}
	l.faults = append(l.faults, faults...)
	return matches
}

// match returns the visible files and folders that one pattern names.
func (l *lister) match(ctx context.Context, pattern string) ([]storage.Info, error) {
	found, err := glob.Find(ctx, l.env.Storage, pattern)
	if len(found) == 0 && pattern != Literal(pattern) && (err == nil || errors.Is(err, glob.ErrBadPattern)) {
		if named, _ := glob.Find(ctx, l.env.Storage, Literal(pattern)); len(named) > 0 {
			found, err = named, nil
		}
	}
	if errors.Is(err, glob.ErrBadPattern) {
		return nil, fmt.Errorf("%s: %w", secret.HideLogin(pattern), err)
	} else if err != nil {
		return nil, err
	}
	var why string
	if len(found) > 0 {
		why = " (a name that starts with _ or . is hidden from jobs: rename it or link to it)"
	}
	if found = slices.DeleteFunc(found, isHidden); len(found) > 0 {
		return found, nil
	}
	if name, ok := glob.Literal(pattern); ok {
		return nil, l.missing("Input path does not exist: %s%s", name, why)
	}
	return nil, l.missing("Input Pattern %s matches 0 files%s", pattern, why)
}

// add takes in a file, or the files of a folder that lies in the folders above.
func (l *lister) add(ctx context.Context, info storage.Info, above []string) {
	switch nested := len(above) > 0; {
	case ctx.Err() != nil:
	case info.Mode&fs.ModeSymlink != 0:
		l.faults = append(l.faults, l.missing("Input path does not exist: %s%s", info.Path, " (it is a link that leads nowhere)"))
	case !info.Mode.IsDir():
		l.files = append(l.files, info)
	case nested && !l.env.Recursive && l.env.SkipFolders:
	case nested && !l.env.Recursive:
		l.faults = append(l.faults, hadoopError{text: "Not a file: " + storage.URI(info.Path) +
			" (to read folders inside folders, set mapreduce.input.fileinputformat.input.dir.recursive=true)"})
	case info.ID != "" && slices.Contains(above, info.ID):
		l.faults = append(l.faults, fmt.Errorf("%s is a link to a folder that holds it, so the input has no end", info.Path))
	default:
		entries, err := l.env.Storage.List(ctx, info.Path)
		if err != nil {
			l.faults = append(l.faults, err)
		}
		for _, entry := range slices.DeleteFunc(entries, isHidden) {
			l.add(ctx, entry, append(above, info.ID))
		}
	}
}

func isHidden(info storage.Info) bool {
	name := path.Base(info.Path)
	return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".")
}

func (l *lister) missing(format, name, why string) error {
	if abs, err := l.env.Storage.Abs(name); err == nil {
		name = abs
	}
	return hadoopError{fmt.Sprintf(format, storage.URI(name), why), fs.ErrNotExist}
}

// A hadoopError starts with Hadoop's exact words, which scripts look for.
type hadoopError struct {
	text string
	kind error
}

func (e hadoopError) Error() string { return e.text }
func (e hadoopError) Unwrap() error { return e.kind }
