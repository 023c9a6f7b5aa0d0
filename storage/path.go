package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

// URI returns Hadoop's spelling of an absolute path, such as file:/data/a.
// A path that has a scheme already is returned as it is.
func URI(path string) string {
	if strings.HasPrefix(path, "/") {
		return "file:" + path
	}
	return path
}

func isFileURI(path string) bool { return strings.HasPrefix(strings.ToLower(path), "file:/") }

// rootOf returns a URI's scheme and host, or "" for a local path.
func rootOf(path string) string {
	scheme, rest, found := strings.Cut(path, "://")
	if !found || scheme == "" || strings.Contains(scheme, "/") || isFileURI(path) {
		return ""
	}
	host, _, _ := strings.Cut(rest, "/")
	return strings.ToLower(scheme) + "://" + host
}

// refuseLogin fails for a root that holds a user or a key, and repeats only its
// scheme. A key with a slash ends the root before the @, and looks like a bad port.
func refuseLogin(root string) error {
	const rule = "a user or a key may not stand in a URI"
	scheme, host, _ := strings.Cut(root, "://")
	_, port, hasPort := strings.Cut(host[strings.LastIndexByte(host, ']')+1:], ":")
	switch isBucket := strings.HasPrefix(scheme, "s3"); {
	case strings.Contains(host, "@"):
		return pathError("open", scheme+"://…", errors.New(rule))
	case hasPort && isBucket:
		return pathError("open", scheme+"://…", errors.New("a bucket's name has no colon, and "+rule))
	case hasPort && (port == "" || strings.Trim(port, "0123456789") != ""):
		return pathError("open", scheme+"://…", errors.New("a port must be a number, and "+rule))
	}
	return nil
}

// withoutScheme turns a file URI into a path. As in Hadoop, % is not an escape.
func withoutScheme(path string) (string, error) {
	if path == "" {
		return "", pathError("resolve", `""`, errors.New("the path is empty"))
	}
	if err := refuseLogin(rootOf(path)); err != nil {
		return "", err
	}
	scheme, rest, _ := strings.Cut(path, ":")
	rest, hasHost := strings.CutPrefix(rest, "//")
	switch isFile := strings.EqualFold(scheme, "file"); {
	case isFile && hasHost:
		host, name, _ := strings.Cut(rest, "/")
		if host != "" && host != "localhost" {
			return "", pathError("resolve", path, fmt.Errorf("%q is read as a host: write file:///%s", host, rest))
		}
		return "/" + name, nil
	case isFile && strings.HasPrefix(rest, "/"):
		return rest, nil
	case hasHost && scheme != "" && !strings.Contains(scheme, "/"):
		return "", pathError("resolve", path, fmt.Errorf("the scheme %s:// is not supported", scheme))
	}
	return path, nil
}

// pathError wraps err, if there is one.
func pathError(op, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: path, Err: err}
}
