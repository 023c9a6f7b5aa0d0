package taskdir

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Find returns the path of a command's first word. A bare name is looked for
// among the shipped files, then on searchPath, and last in the caller's directory.
func (d *Dir) Find(program, searchPath string) (string, error) {
	switch {
	case filepath.IsAbs(program):
		return program, nil
	case !filepath.IsLocal(program):
		return filepath.Join(d.caller, program), nil
	}
	local := filepath.Join(d.Path, program)
	info, err := os.Stat(local)
	isLocal, isBare := err == nil && !info.IsDir(), !strings.Contains(program, "/")
	if isBare && (!isLocal || !d.isShipped(program)) {
		for _, folder := range filepath.SplitList(searchPath) {
			if path, err := exec.LookPath(d.Resolve(filepath.Join(folder, program))); err == nil {
				return path, nil
			}
		}
	}
	top, _, _ := strings.Cut(filepath.Clean(program), "/")
	switch target, linkErr := finalTarget(local); {
	case isLocal:
		return local, nil
	case err != nil && linkErr == nil && !isBare:
		return "", fmt.Errorf("%s is a link to %s, which this machine lacks", program, target)
	case isBare:
		return "", fmt.Errorf("%s is not on PATH, in the current directory or shipped with -files", program)
	case d.isShipped(top):
		return "", fmt.Errorf("%s is not in the shipped %s, which holds: %s", program, top, firstNames(filepath.Join(d.Path, top)))
	}
	return "", fmt.Errorf("%s is not in the current directory or shipped with -files", program)
}

func (d *Dir) isShipped(name string) bool {
	e := d.top.children[name]
	return e != nil && e.shipped
}

// finalTarget reads a link. If it leads to another, as ours may, it reads that one.
func finalTarget(path string) (string, error) {
	target, err := os.Readlink(path)
	if next, nextErr := os.Readlink(target); nextErr == nil && filepath.IsAbs(target) {
		return next, nil
	}
	return target, err
}

// Resolve returns the path that a child means by name.
func (d *Dir) Resolve(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(d.Path, name)
}

// firstEntries returns at most n names from a folder, or all if n is negative.
func firstEntries(folder string, n int) ([]string, error) {
	file, err := os.Open(folder)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	names, err := file.Readdirnames(n)
	if err == io.EOF {
		err = nil
	}
	return names, err
}

func firstNames(folder string) string {
	var names []string
	found, _ := os.ReadDir(folder)
	for _, file := range found {
		names = append(names, file.Name())
	}
	return list(names)
}

// list joins the first few names.
func list(names []string) string {
	const most = 10
	if len(names) > most {
		return fmt.Sprintf("%s, and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
