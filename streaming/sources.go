package streaming

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/tuskless"
	"example.com/tuskless/progress"
	"example.com/tuskless/storage"
)

// mostSearched bounds the names that are looked at in search of scripts.
const mostSearched = 100_000

// sources digests the files that a job's scripts are made of, so that a resumed
// job reuses nothing once they change. What cannot be read counts by its error.
type sources struct {
	ctx      context.Context
	hash     hash.Hash
	searches []string // folders that may hold imports
}

func (p *plan) digestSources(ctx context.Context, options tuskless.Options) (string, error) {
	s := &sources{ctx: ctx, hash: sha256.New(), searches: []string{p.Scripts.Caller}}
	for _, file := range p.Scripts.Files {
		var fsys storage.FS = storage.Local{}
		if file.Remote {
			fsys = options.Storage
		}
		info, err := fsys.Stat(ctx, file.Path)
		if err != nil {
			return "", err
		}
		s.addTree(fsys, info, map[string]bool{})
	}
	commands := p.commands()
	for _, command := range commands {
		s.addCommand(command)
	}
	if len(commands) > 0 {
		e := p.Scripts.Environment
		for _, assignment := range slices.Concat(e.Command, e.Map, e.Reduce) { // such as PYTHONPATH
			_, value, _ := strings.Cut(assignment, "=")
			s.addNames(filepath.SplitList(value))
		}
		if stop := s.addScripts(); stop != "" && options.Watch != nil {
			options.Watch(progress.Warning{Text: fmt.Sprintf("--resume looked at %d names for scripts to compare, and stopped at %s; "+
				"ship with -files any others that the job imports", mostSearched, stop)})
		}
	}
	return fmt.Sprintf("%x", s.hash.Sum(nil)), context.Cause(ctx)
}

// addTree adds a file, or all in a folder but what a run itself puts there.
func (s *sources) addTree(fsys storage.FS, info storage.Info, seen map[string]bool) {
	if info.Mode.IsRegular() {
		s.addFile(fsys, info)
		return
	}
	fmt.Fprintf(s.hash, "%q\n", info.Path)
	id := cmp.Or(info.ID, info.Path) // links may form a loop
	if !info.Mode.IsDir() || seen[id] || s.ctx.Err() != nil {
		return
	}
	seen[id] = true
	entries, err := fsys.List(s.ctx, info.Path)
	fmt.Fprintln(s.hash, err)
	for _, entry := range entries {
		if !isByproduct(path.Base(entry.Path)) {
			s.addTree(fsys, entry, seen)
		}
	}
}

func isByproduct(name string) bool {
	return name == "__pycache__" || strings.HasPrefix(name, ".tuskless-") || strings.HasPrefix(name, "tuskless-tasks-")
}

// addFile reports whether the file starts with #!.
func (s *sources) addFile(fsys storage.FS, info storage.Info) (isScript bool) {
	file, err := fsys.Open(s.ctx, info.Path)
	if err == nil {
		defer file.Close()
		content := bufio.NewReader(io.NewSectionReader(file, 0, info.Size))
		head, _ := content.Peek(2)
		isScript = string(head) == "#!"
		for err == nil && s.ctx.Err() == nil {
			_, err = io.CopyN(s.hash, content, 16<<20)
		}
	}
	fmt.Fprintf(s.hash, "%q %d %v\n", info.Path, info.Size, err)
	return isScript
}

// addCommand adds the program and the files that a command names, also within
// the text of `sh -c`, but for those that it redirects output to.
func (s *sources) addCommand(command []string) {
	for i, word := range command {
		if program, err := exec.LookPath(word); i == 0 && err == nil {
			if info, err := (storage.Local{}).Stat(s.ctx, program); err == nil {
				s.addFile(storage.Local{}, info)
			}
		}
		s.addNames(namesIn(word))
	}
}

// addNames takes words of which few are paths.
func (s *sources) addNames(names []string) {
	for _, name := range names {
		name, err := filepath.Abs(name)
		if err != nil || name == "/" || strings.HasPrefix(name, "/dev/") || strings.HasPrefix(name, "/proc/") {
			continue
		}
		switch info, err := (storage.Local{}).Stat(s.ctx, name); {
		case err != nil:
		case info.Mode.IsDir():
			s.searches = append(s.searches, name)
		case info.Mode.IsRegular() && (s.addFile(storage.Local{}, info) || hasScriptSuffix(name)):
			target, _ := filepath.EvalSymlinks(name)
			s.searches = append(s.searches, filepath.Dir(name), filepath.Dir(target))
		}
	}
}

// addScripts adds the scripts in and below the folders to search, the nearest
// first. It returns the folder at which it reached its bound, if it did.
func (s *sources) addScripts() (stop string) {
	seen, searched := map[string]bool{}, 0
	for queue := s.searches; len(queue) > 0 && s.ctx.Err() == nil; queue = queue[1:] {
		folder, err := filepath.EvalSymlinks(queue[0])
		if err != nil || seen[folder] {
			continue
		}
		if seen[folder] = true; searched >= mostSearched {
			return folder
		}
		entries, _ := os.ReadDir(folder)
		searched += len(entries)
		for _, entry := range entries {
			name := entry.Name()
			if isByproduct(name) || isInstalled(name) || entry.Type().IsRegular() && !hasScriptSuffix(name) {
				continue
			}
			switch info, err := (storage.Local{}).Stat(s.ctx, filepath.Join(folder, name)); {
			case err != nil:
			case info.Mode.IsDir():
				queue = append(queue, info.Path)
			case info.Mode.IsRegular() && hasScriptSuffix(name):
				s.addFile(storage.Local{}, info)
			}
		}
	}
	return ""
}

// isInstalled reports whether a name is that of the environment, and not of the job's own code.
func isInstalled(name string) bool {
	return strings.HasPrefix(name, ".") || name == "site-packages" || name == "node_modules"
}

func hasScriptSuffix(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".py", ".sh", ".bash", ".zsh", ".awk", ".sed", ".jq", ".rb", ".pl", ".pm", ".r",
		".js", ".mjs", ".cjs", ".ts", ".php", ".lua", ".jl", ".tcl", ".class", ".jar":
		return true
	}
	return false
}
