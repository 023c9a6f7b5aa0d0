package secret

import "strings"

// HideLogin returns a path as it may be printed: without the user and the key
// that may stand before a URI's host.
func HideLogin(path string) string {
	scheme, rest, isURI := strings.Cut(path, "://")
	host, _, _ := strings.Cut(rest, "/")
	if strings.HasPrefix(strings.ToLower(scheme), "s3") && strings.Contains(host, ":") && !strings.Contains(host, "@") {
		host = rest[:strings.Index(rest, "@")+1] // a bucket has no port, and a key may hold slashes
	}
	if at := strings.LastIndex(host, "@"); isURI && at >= 0 {
		return scheme + "://…" + rest[at:]
	}
	return path
}
