package depends

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/tuskless/storage"
)

// isByproduct reports whether a name is that of something which changes just
// because a job ran, a terminal was opened or a file was looked at.
func isByproduct(name string) bool {
	switch name {
	case "__pycache__", ".git", ".hg", ".svn", ".DS_Store", ".Xauthority", ".viminfo", ".lesshst", ".bash_sessions", ".zsh_sessions":
		return true
	}
	return hasPrefix(name, []string{".tuskless-", "tuskless-tasks-", "tuskless-spark-", ".zcompdump"}) ||
		strings.HasPrefix(name, ".") && (strings.HasSuffix(name, "_history") || strings.HasSuffix(name, ".swp"))
}

func isPartName(name string) bool { return strings.HasPrefix(name, "part-") }

func isOutputName(name string) bool {
	return isPartName(name) || name == "_SUCCESS" || name == "_logs" || hasPrefix(name, []string{".part-", "._SUCCESS", ".tuskless-"})
}

// isReport reports whether a file is a page that --report wrote.
func isReport(path string) bool {
	suffix := strings.ToLower(filepath.Ext(path))
	return (suffix == ".html" || suffix == ".htm") && strings.Contains(head(path, 512), `<meta name="generator" content="tuskless">`)
}

// head returns as many of a regular file's first bytes as can be read.
func head(path string, size int64) string {
	if info, ok := stat(path); !ok || !info.isRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, size))
	return string(text)
}

// logFiles returns paths that lead to the regular files in which this process's
// standard output and error end. Pipes are followed only where there is a /proc.
func logFiles() (logs []string) {
	var readers, pipes []string
	for queue := []string{"/dev/fd/1", "/dev/fd/2"}; len(queue) > 0; queue = queue[1:] {
		if info, ok := stat(queue[0]); ok && info.isRegular() {
			logs = append(logs, queue[0])
		}
		pipe, _ := os.Readlink(queue[0])
		if !strings.HasPrefix(pipe, "pipe:") || slices.Contains(pipes, pipe) {
			continue
		}
		if pipes = append(pipes, pipe); readers == nil {
			readers, _ = storage.Local{}.Names(context.Background(), "/proc")
		}
		for _, process := range readers {
			if input, _ := os.Readlink("/proc/" + process + "/fd/0"); input == pipe {
				queue = append(queue, openForWriting(process)...)
			}
		}
	}
	return logs
}

func openForWriting(process string) (paths []string) {
	descriptors, _ := filepath.Glob("/proc/" + process + "/fd/*")
	for _, path := range descriptors {
		if link, err := os.Lstat(path); err == nil && link.Mode().Perm()&0o600 == 0o200 { // the mode in which it was opened
			paths = append(paths, path)
		}
	}
	return paths
}
