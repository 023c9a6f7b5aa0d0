package depends

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"example.com/tuskless/internal/store/fileio"
	"example.com/tuskless/storage"
)

// Where interpreters keep their packages: below the folder that holds their bin, and below a user's home.
const (
	prefixPackages = `lib/python*/*-packages lib64/python*/*-packages local/lib/python*/*-packages versions/*/lib/python*/site-packages
		lib/node_modules lib/R/*library lib/ruby/gems/*/specifications share/perl5 share/perl/*`
	homePackages = `.local/lib/python*/site-packages Library/Python/*/lib/python/site-packages .pyenv/version R/*/* .gem/ruby/*/specifications`
)

var redirection = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`>+\s*[^\s;|&)]+`) })

// NamesIn returns what may be paths in a word of a command, also within the text of
// `sh -c`, but for those that output is redirected to.
func NamesIn(word string) []string {
	parts := strings.FieldsFunc(redirection().ReplaceAllString(word, " "), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("\"'`;|&()<=,:", r)
	})
	return slices.Compact(append([]string{word}, parts...))
}

// addCommand adds what a command names, and what its scripts can import.
func (s *survey) addCommand(words []string, aliases map[string]string) {
	followsInterpreter := false
	for _, word := range words {
		for _, name := range NamesIn(s.expand(word)) {
			if rest, ok := strings.CutPrefix(name, "~/"); ok {
				name = fileio.Join(s.variables["HOME"], rest)
			}
			if path, ok := s.resolve(cmp.Or(aliases[filepath.Clean(name)], name)); ok {
				s.addTree(path, rule{kind: namedFile})
				if info, _ := stat(path); info.isRegular() && (followsInterpreter || info.Mode&0o111 != 0) {
					s.addScript(path)
					followsInterpreter = false
				}
			}
			followsInterpreter = followsInterpreter || isInterpreter(name)
		}
	}
}

func isInterpreter(name string) bool {
	switch strings.TrimRight(filepath.Base(name), "0123456789.") {
	case "python", "pypy", "sh", "bash", "dash", "zsh", "ruby", "perl", "node", "Rscript", "php", "lua", "julia", "tclsh", "java":
		return true
	}
	return false
}

// addScript adds the folder of a script or program, from which it may import, and
// the packages of its interpreter.
func (s *survey) addScript(path string) {
	target, _ := filepath.EvalSymlinks(path)
	for _, folder := range []string{filepath.Dir(path), filepath.Dir(target)} {
		if filepath.Base(folder) == "bin" {
			s.addPrograms(folder)
		} else {
			s.addTree(folder, rule{kind: foundFile})
		}
	}
	if line, ok := strings.CutPrefix(head(path, 256), "#!"); ok {
		if words := strings.Fields(line); len(words) > 0 {
			s.addPrograms(fileio.Parent(words[0]))
		}
	}
}

// addPrograms adds a folder of programs, and the packages that are installed with them.
func (s *survey) addPrograms(folder string) {
	if path, ok := s.resolve(folder + "/."); ok {
		s.addTree(path, rule{kind: installedFile, levels: 1})
		s.addPackages(filepath.Dir(path), prefixPackages)
	}
}

// addPackages looks two levels deep. That reaches each package's top modules and
// the record that its installer writes, at a small part of the cost of all files.
func (s *survey) addPackages(prefix, patterns string) {
	for pattern := range strings.FieldsSeq(patterns) {
		matches, _ := fs.Glob(os.DirFS(prefix), pattern)
		for _, match := range matches {
			folder := fileio.Join(prefix, match)
			s.addTree(folder, rule{kind: installedFile, levels: 2})
			s.addEditable(folder)
		}
	}
}

// addEditable adds the source folders that `pip install -e` has left in place.
func (s *survey) addEditable(packages string) {
	names, _ := storage.Local{}.Names(s.ctx, packages)
	slices.Sort(names)
	for _, name := range names {
		if strings.HasSuffix(name, ".pth") || strings.HasPrefix(name, "__editable__") {
			words := NamesIn(head(fileio.Join(packages, name), 64<<10))
			s.addNames(slices.DeleteFunc(words, func(word string) bool { return !filepath.IsAbs(word) }), rule{kind: foundFile})
		}
	}
}
