// Package regex finds the same matches as package regexp, many times as fast. It gives no groups.
//
// Text that lacks a literal that every match has is passed over. In the rest, an automaton finds where
// a match ends, and that of the reversed pattern goes back to its start.
package regex

import (
	"bytes"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Matcher is for one goroutine.
type Matcher struct {
	required          []byte
	forward, backward *automaton
}

// Compile takes the syntax of [regexp.Compile], and has its errors.
func Compile(pattern string) (*Matcher, error) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	forward, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	backward, err := syntax.Compile(reversed(tree).Simplify())
	if err != nil {
		return nil, err
	}
	return &Matcher{[]byte(requiredLiteral(tree)), newAutomaton(forward, false), newAutomaton(backward, true)}, nil
}

// Each passes to found the matches that [regexp.Regexp.FindAll] returns, but for the empty ones.
func (m *Matcher) Each(text []byte, found func(match []byte)) {
	for at := 0; at < len(text) && bytes.Contains(text[at:], m.required); {
		end := m.forward.findEnd(text, at)
		if end < 0 {
			return
		} else if start := m.backward.findStart(text, at, end); start < end {
			found(text[start:end])
			at = end
		} else {
			_, size := utf8.DecodeRune(text[end:])
			at = end + size
		}
	}
}

// requiredLiteral returns the longest text that it can tell to be in every match.
func requiredLiteral(tree *syntax.Regexp) (longest string) {
	switch tree.Op {
	case syntax.OpLiteral:
		// U+FFFD also matches any byte that is not UTF-8.
		if literal := string(tree.Rune); tree.Flags&syntax.FoldCase == 0 && !strings.ContainsRune(literal, utf8.RuneError) {
			return literal
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, part := range tree.Sub {
			if literal := requiredLiteral(part); len(literal) > len(longest) {
				longest = literal
			}
		}
	default:
	}
	return longest
}

var mirrored = map[syntax.Op]syntax.Op{
	syntax.OpBeginLine: syntax.OpEndLine, syntax.OpEndLine: syntax.OpBeginLine,
	syntax.OpBeginText: syntax.OpEndText, syntax.OpEndText: syntax.OpBeginText,
}

// reversed returns a pattern that matches the same texts, read from their ends.
func reversed(tree *syntax.Regexp) *syntax.Regexp {
	mirror := *tree
	mirror.Sub = nil
	for _, part := range slices.Backward(tree.Sub) {
		mirror.Sub = append(mirror.Sub, reversed(part))
	}
	if op, found := mirrored[tree.Op]; found {
		mirror.Op = op
	} else if tree.Op == syntax.OpLiteral {
		mirror.Rune = slices.Clone(tree.Rune)
		slices.Reverse(mirror.Rune)
	}
	return &mirror
}
