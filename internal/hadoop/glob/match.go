package glob

import (
	"path"
	"slices"
	"strings"
)

// Matcher returns a test of whether a name, which has no slash, matches pattern.
func Matcher(pattern string) (func(name string) bool, error) {
	wildcards, err := expandBraces(pattern)
	for i := 0; err == nil && i < len(wildcards); i++ {
		wildcards[i], err = forMatch(wildcards[i])
	}
	return func(name string) bool {
		return slices.ContainsFunc(wildcards, func(wildcard string) bool {
			matches, _ := path.Match(wildcard, name)
			return matches
		})
	}, err
}

// EndsInDots reports whether the last element of any alternative is "." or "..".
func EndsInDots(pattern string) bool {
	alternatives, _ := expandBraces(pattern) // Find reports a bad pattern
	return slices.ContainsFunc(alternatives, func(alternative string) bool {
		trimmed := strings.TrimRight(alternative, "/")
		last, _ := Literal(trimmed[strings.LastIndexByte(trimmed, '/')+1:])
		return last == "." || last == ".."
	})
}
