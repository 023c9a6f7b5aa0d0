package fsshell

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"
)

func (c *call) stat(operands []string) error {
	format := "%y"
	if strings.Contains(operands[0], "%") && len(operands) > 1 {
		format, operands = operands[0], operands[1:]
	}
	c.each(c.expand(operands), func(it item) error {
		for rest := []rune(format); len(rest) > 0; rest = rest[1:] {
			if rest[0] == '%' && len(rest) > 1 {
				rest = rest[1:]
				c.printf("%v", it.field(rest[0]))
			} else {
				c.printf("%c", rest[0])
			}
		}
		c.printf("\n")
		return nil
	})
	return nil
}

func (it item) field(letter rune) any {
	switch letter {
	case 'a':
		if it.Mode&fs.ModeSticky != 0 {
			return fmt.Sprintf("1%03o", it.Mode.Perm())
		}
		return fmt.Sprintf("%o", it.Mode.Perm())
	case 'A':
		return permissions(it.Mode)
	case 'b':
		return it.Size
	case 'F':
		if it.isDir() {
			return "directory"
		} else if it.isDeadLink() {
			return "symlink"
		}
		return "regular file"
	case 'g':
		return it.Group
	case 'n':
		return it.base()
	case 'o':
		return it.BlockSize
	case 'r':
		return it.copies()
	case 'u':
		return it.Owner
	case 'y':
		return it.ModTime.UTC().Format(time.DateTime)
	case 'Y':
		return it.ModTime.UnixMilli()
	}
	return string(letter)
}

func (c *call) test(operands []string) error {
	if len(c.flags) == 0 {
		return usageError("No test flag given")
	} else if len(c.flags) > 1 {
		return usageError("Only one test flag is allowed")
	}
	items, err := c.match(operands[0])
	if len(items) == 0 || slices.ContainsFunc(items, func(it item) bool {
		return it.isDeadLink() || c.flags["d"] && !it.isDir() || c.flags["f"] && it.isDir() || c.flags["s"] && it.Size == 0 || c.flags["z"] && it.Size != 0
	}) {
		c.status = StatusFailed
	}
	return err
}
