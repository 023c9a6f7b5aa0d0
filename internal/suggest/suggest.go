// Package suggest finds what a mistyped word was meant to be.
package suggest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the first known word that takes the fewest edits, and at most
// that many, to make of typed. Case does not count. It returns "" if none is so near.
func Nearest(typed string, known []string, most int) (nearest string) {
	typed = strings.ToLower(typed)
	for _, word := range known {
		if max(len(word)-len(typed), len(typed)-len(word)) > most {
			continue
		}
		if edits := levenshtein.ComputeDistance(typed, strings.ToLower(word)); edits <= most && edits < len(word) {
			nearest, most = word, edits-1
		}
	}
	return nearest
}

// Question returns "; did you mean X?" for the word that is nearest, with prefix
// before it, or "" if none is near.
func Question(typed, prefix string, known []string) string {
	if word := meant(typed, known); word != "" {
		return question(prefix + word)
	}
	return ""
}

// Option is [Question] for options, which are given with their dashes. These do not count.
func Option(typed string, known []string) string {
	names := make([]string, len(known))
	for i, option := range known {
		names[i] = strings.TrimLeft(option, "-")
	}
	if i := slices.Index(names, meant(strings.TrimLeft(typed, "-"), names)); i >= 0 {
		return question(known[i])
	}
	return ""
}

func question(word string) string { return "; did you mean " + word + "?" }

// meant counts a part of a name, or its mistyped start, as one edit.
func meant(typed string, known []string) string {
	word := Nearest(typed, known, 1)
	holdsTyped := func(word string) bool {
		start := word[:min(len(word), len(typed))]
		return strings.Contains(word, typed) || len(start) >= 5 && Nearest(typed, []string{start}, 1) != ""
	}
	if i := slices.IndexFunc(known, holdsTyped); word == "" && len(typed) >= 3 && i >= 0 {
		word = known[i]
	}
	return cmp.Or(word, Nearest(typed, known, 2+len(typed)/5))
}
