package output

import "strings"

// join and split stand in for package path, which would spoil a URI's "//".

func join(folder, name string) string { return strings.TrimSuffix(folder, "/") + "/" + name }

// split returns a root as its own folder.
func split(path string) (folder, name string) {
	i := strings.LastIndexByte(path, '/')
	switch {
	case i == 0 || i > 0 && strings.HasSuffix(path[:i], "://"): // /a, or hdfs:///a
		return path[:i+1], path[i+1:]
	case i < 0 || path[i-1] == '/':
		return path, ""
	}
	return path[:i], path[i+1:]
}

func parentOf(path string) string {
	folder, _ := split(path)
	return folder
}
