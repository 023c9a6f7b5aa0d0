package fsshell

import (
	"slices"
	"strings"

	"example.com/tuskless/internal/hadoop/glob"
)

// A term of -find's expression tests or prints an item. The first false one ends the expression.
type term func(item) bool

func (c *call) find(operands []string) error {
	patterns, words := operands, []string(nil)
	if i := slices.IndexFunc(operands, func(word string) bool { return word[0] == '-' }); i >= 0 {
		patterns, words = operands[:i], operands[i:]
	}
	terms, err := c.parseTerms(words)
	if err != nil {
		return err
	}
	var visit func(item) error
	visit = func(it item) error {
		for _, holds := range terms {
			if !holds(it) {
				break
			}
		}
		if !it.isDir() {
			return nil
		}
		entries, err := c.list(it)
		c.each(inStoreOrder(entries), visit)
		return err
	}
	c.each(c.expand(orHere(patterns)), visit)
	return nil
}

func (c *call) parseTerms(words []string) (terms []term, err error) {
	prints := false
	for ; len(words) > 0; words = words[1:] {
		switch word := words[0]; word {
		case "-a", "-and":
		case "-print":
			terms, prints = append(terms, c.printTerm("\n")), true
		case "-print0":
			terms, prints = append(terms, c.printTerm("\x00")), true
		case "-name", "-iname":
			if words = words[1:]; len(words) == 0 {
				return nil, usageError(word + " needs a pattern")
			}
			fold := func(text string) string { return text }
			if word == "-iname" {
				fold = strings.ToLower
			}
			matches, err := glob.Matcher(fold(words[0]))
			if err != nil {
				return nil, at(words[0], err)
			}
			terms = append(terms, func(it item) bool { return matches(fold(it.base())) })
		default:
			return nil, usageError("Unexpected argument: " + word)
		}
	}
	if !prints {
		terms = append(terms, c.printTerm("\n"))
	}
	return terms, nil
}

func (c *call) printTerm(end string) term {
	return func(it item) bool {
		c.printf("%s%s", it.shown, end)
		return true
	}
}
