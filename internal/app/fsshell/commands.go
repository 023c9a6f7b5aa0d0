package fsshell

import (
	"fmt"
	"slices"
	"strings"
)

type command struct {
	name     string
	flags    string // separated by spaces
	operands string
	min, max int // operands
	run      func(c *call, operands []string) error
}

const many = 1 << 30

func commands() []command {
	return []command{
		{"appendToFile", "", "LOCAL...|- PATH", 2, many, (*call).appendToFile},
		{"cat", "ignoreCrc", "PATH...", 1, many, onFiles((*call).cat)},
		{"chgrp", "R", "GROUP PATH...", 2, many, (*call).chgrp},
		{"chmod", "R", "MODE[,MODE]... PATH...", 2, many, (*call).chmod},
		{"chown", "R", "[OWNER][:GROUP] PATH...", 2, many, (*call).chown},
		{"copyFromLocal", "f p l d", "LOCAL... PATH", 1, many, (*call).put},
		{"copyToLocal", "f p ignoreCrc", "PATH... LOCAL", 1, many, (*call).get},
		{"count", "h v", "PATH...", 1, many, (*call).count},
		{"cp", "f p d", "PATH... PATH", 2, many, (*call).cp},
		{"du", "s h v x", "[PATH...]", 0, many, (*call).du},
		{"expunge", "immediate", "", 0, 0, (*call).expunge},
		{"find", "", "[PATH...] [-name|-iname PATTERN]... [-print|-print0]", 0, many, (*call).find},
		{"get", "f p ignoreCrc", "PATH... LOCAL", 1, many, (*call).get},
		{"getmerge", "nl skip-empty-file", "PATH... LOCAL", 2, many, (*call).getmerge},
		{"head", "", "PATH", 1, 1, onFiles((*call).head)},
		{"ls", "C d h R t S r", "[PATH...]", 0, many, (*call).ls},
		{"mkdir", "p", "PATH...", 1, many, (*call).mkdir},
		{"moveFromLocal", "f p l d", "LOCAL... PATH", 1, many, (*call).moveFromLocal},
		{"mv", "", "PATH... PATH", 2, many, (*call).mv},
		{"put", "f p l d", "LOCAL...|- PATH", 1, many, (*call).put},
		{"rm", "f r R skipTrash", "PATH...", 1, many, (*call).rm},
		{"rmdir", "-ignore-fail-on-non-empty", "PATH...", 1, many, (*call).rmdir},
		{"rmr", "skipTrash", "PATH...", 1, many, (*call).rmr},
		{"setrep", "R w", "COPIES PATH...", 2, many, (*call).setrep},
		{"stat", "", "[FORMAT] PATH...", 1, many, (*call).stat},
		{"tail", "", "PATH", 1, 1, onFiles((*call).tail)},
		{"test", "d e f s z", "PATH", 1, 1, (*call).test},
		{"text", "ignoreCrc", "PATH...", 1, many, onFiles((*call).text)},
		{"touchz", "", "PATH...", 1, many, (*call).touchz},
	}
}

func (c command) String() string {
	words := []string{"-" + c.name}
	for flag := range strings.FieldsSeq(c.flags) {
		words = append(words, "[-"+flag+"]")
	}
	return strings.TrimSpace(strings.Join(append(words, c.operands), " "))
}

// parse sets the flags, which come first, and returns the operands.
func (c command) parse(args []string, flags map[string]bool) ([]string, error) {
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		flag := args[0][1:]
		known := slices.Contains(strings.Fields(c.flags), flag)
		if !known && flag != "-" && (c.name == "chmod" || c.name == "find") { // a mode such as -w, or an expression
			break
		}
		if args = args[1:]; flag == "-" {
			break
		} else if !known {
			return nil, usageError("Illegal option -" + flag)
		}
		flags[flag] = true
	}
	switch {
	case len(args) < c.min:
		return nil, usageError(fmt.Sprintf("Not enough arguments: expected %d but got %d", c.min, len(args)))
	case len(args) > c.max:
		return nil, usageError(fmt.Sprintf("Too many arguments: expected %d but got %d", c.max, len(args)))
	case slices.Contains(args, ""):
		return nil, usageError("Can not create a Path from an empty string")
	}
	return args, nil
}
