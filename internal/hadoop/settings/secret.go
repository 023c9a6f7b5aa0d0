package settings

import (
	"strings"

	"example.com/tuskless/internal/secret"
)

// hidden stands for a secret in a message.
const hidden = "<redacted>"

// Shown returns a setting's value as it may be printed: as typed, so that it
// holds no secret by reference, and not at all if it is one.
func (v Values) Shown(name string) string {
	value := v[newName(name)]
	// A value may hold assignments of its own, as mapreduce.map.env does.
	if end := strings.LastIndex(value, "="); secret.In(name) || end > 0 && secret.In(strings.ReplaceAll(value[:end], "=", ".")) {
		return hidden
	}
	return value
}
