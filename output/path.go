package output

import "strings"

// join stands in for path.Join, which would spoil a URI's "//".
func join(folder, name string) string { return strings.TrimSuffix(folder, "/") + "/" + name }
