package fileio

import "strings"

// Split returns the folder that holds a path, and its name. Unlike package path it leaves
// a URI's "//" alone. A root is its own folder.
func Split(path string) (folder, name string) {
	i := strings.LastIndexByte(path, '/')
	switch {
	case i == 0 || i > 0 && strings.HasSuffix(path[:i], "://"): // /a, or hdfs:///a
		return path[:i+1], path[i+1:]
	case i < 0 || path[i-1] == '/':
		return path, ""
	}
	return path[:i], path[i+1:]
}

// Parent returns the folder that [Split] does.
func Parent(path string) string {
	folder, _ := Split(path)
	return folder
}

// Join returns the path of name in a folder, where "" is the current one. Unlike
// filepath.Join it leaves ".." to the operating system, since it may follow a link.
func Join(folder, name string) string {
	if folder == "" {
		return name
	}
	return strings.TrimSuffix(folder, "/") + "/" + name
}
