package settings

import (
	"os"
	"slices"
	"strings"

	"example.com/tuskless/internal/secret"
)

// maxReferences bounds the work on values that refer to each other many times.
const maxReferences = 1000

// Expand replaces ${setting}, ${env.NAME}, ${env.NAME:-default},
// ${env.NAME-default} and the Java properties that have a meaning here, such as
// ${user.name}. A reference to nothing, to itself or to a storage secret stays
// as it was typed.
func (v Values) Expand(text string) string {
	e := expansion{values: v}
	return e.expand(text)
}

type expansion struct {
	values     Values
	open       []string // the references being expanded
	references int
	secret     bool // the text is a storage secret, and so may refer to others
}

// expand works from the inside out, so a reference may hold others.
func (e *expansion) expand(text string) string {
	var done []byte
	var starts []int // of the references that have not ended
	for i := range len(text) {
		if strings.HasPrefix(text[i:], "${") {
			starts = append(starts, len(done))
		}
		if last := len(starts) - 1; text[i] == '}' && last >= 0 {
			name := string(done[starts[last]+len("${"):])
			done, starts = append(done[:starts[last]], e.reference(name)...), starts[:last]
		} else {
			done = append(done, text[i])
		}
	}
	return string(done)
}

func (e *expansion) reference(name string) string {
	value, ok := e.values.resolve(name)
	if ok && (e.secret || !secret.OfStorage(name)) && !slices.Contains(e.open, name) {
		if e.references++; e.references <= maxReferences {
			e.open = append(e.open, name)
			defer func() { e.open = e.open[:len(e.open)-1] }()
			return e.expand(value)
		}
	}
	return "${" + name + "}"
}

func (v Values) resolve(name string) (string, bool) {
	if variable, ok := strings.CutPrefix(name, "env."); ok {
		return environment(variable)
	}
	if value, ok := v[newName(name)]; ok {
		return value, true
	}
	switch name {
	case "user.name":
		return os.LookupEnv("USER")
	case "user.home":
		return os.LookupEnv("HOME")
	case "user.dir":
		folder, err := os.Getwd()
		return folder, err == nil
	case "java.io.tmpdir":
		return os.TempDir(), true
	case "line.separator":
		return "\n", true
	}
	return "", false
}

// environment reads NAME, NAME-default and NAME:-default as a shell does.
func environment(reference string) (string, bool) {
	name, fallback, hasFallback := strings.Cut(reference, "-")
	name, evenIfEmpty := strings.CutSuffix(name, ":")
	value, ok := os.LookupEnv(name)
	if hasFallback && (!ok || evenIfEmpty && value == "") {
		return fallback, true
	}
	return value, ok
}
