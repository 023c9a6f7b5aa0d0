package storage

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// absolute is [filepath.Abs], except that ".." after a symbolic link leads to the
// parent of the link's target, as it does for the operating system. Other links
// stay in the path.
func absolute(name string) (string, error) {
	if !strings.Contains(name, "..") {
		return filepath.Abs(name)
	}
	if !filepath.IsAbs(name) {
		here, err := os.Getwd() // which may itself be spelled with links
		if err != nil {
			return "", err
		}
		name = here + "/" + name
	}
	path := "/"
	for element := range strings.SplitSeq(name, "/") {
		if element != ".." || !isLink(path) {
			path = filepath.Join(path, element)
			continue
		}
		parent, err := filepath.EvalSymlinks(path + "/..")
		if err != nil {
			return "", pathError("resolve", name, err)
		}
		path = parent
	}
	return path, nil
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}
