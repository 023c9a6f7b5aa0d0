package streaming

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"example.com/tuskless/internal/depends"
	"example.com/tuskless/internal/store/fileio"
	"example.com/tuskless/storage"
	"example.com/tuskless/streaming/internal/taskdir"
	"example.com/tuskless/streaming/internal/words"
)

// commands returns the words of each of the job's scripts.
func (p *plan) commands() (commands [][]string) {
	for _, s := range []step{p.Mapper, p.Combiner, p.Reducer} {
		if s.isScript() {
			commands = append(commands, words.Split(s.Script.Command))
		}
	}
	return commands
}

// shipNamed adds the files in and below the caller's directory that the commands
// name, since a cluster's workers may not see that directory.
func (p *plan) shipNamed() {
	for _, command := range p.commands() {
		for i, word := range command {
			if _, err := exec.LookPath(word); i == 0 && err == nil && !strings.Contains(word, "/") {
				continue // an unshipped file never shadows PATH
			}
			for _, name := range depends.NamesIn(word) {
				p.Scripts.shipIfFile(name)
			}
		}
	}
}

func (p *scriptPlan) shipIfFile(typed string) {
	name := filepath.Clean(typed)
	top, _, _ := strings.Cut(name, "/")
	isShipped := slices.ContainsFunc(p.Files, func(f taskdir.File) bool { return f.Name == name || f.Name == top })
	path := filepath.Join(p.Caller, name)
	if meant, _ := (storage.Local{}).Abs(fileio.Join(p.Caller, typed)); strings.Contains(typed, "..") && meant != path {
		return // ".." after a link leads to another file
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && filepath.IsLocal(name) && !isShipped {
		p.Files = append(p.Files, taskdir.File{Path: path, Name: name})
	}
}
