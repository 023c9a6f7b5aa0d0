package aggregate

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/tuskless"
)

func readItem(key, value []byte) ([]byte, Partial, error) {
	return append(key, value...), Partial{Low: 1}, nil
}

func readCountedItem(key, value []byte) ([]byte, Partial, error) {
	if tab := bytes.LastIndexByte(value, '\t'); tab >= 0 {
		return readSum(append(key, value[:tab]...), value[tab+1:])
	}
	return readItem(key, value)
}

const maxDistinctSetting = "aggregate.max.num.unique.values"

// distinct counts items. Like Hadoop, it stops at one more than a limit above 0.
type distinct struct {
	count, limit int64
	badLimit     error
}

func newDistinct(task *tuskless.Task) total {
	text := cmp.Or(strings.TrimSpace(task.Setting(maxDistinctSetting)), "0")
	limit, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		err = fmt.Errorf("%s is %q, which is not a whole number", maxDistinctSetting, text)
	}
	return &distinct{limit: limit, badLimit: err}
}

func (d *distinct) add([]byte, Partial) {
	if d.limit <= 0 || d.count <= d.limit {
		d.count++
	}
}

func (d *distinct) flush(dst []byte) ([]byte, error) {
	dst, d.count = strconv.AppendInt(dst, d.count, 10), 0
	return dst, d.badLimit
}

// An extreme keeps the greatest item, or with a sign of -1 the least.
type extreme struct {
	sign    int
	best    []byte
	started bool
}

func (e *extreme) add(item []byte, _ Partial) {
	if !e.started || compareAsUTF16(item, e.best) == e.sign {
		e.best, e.started = append(e.best[:0], item...), true
	}
}

func (e *extreme) flush(dst []byte) ([]byte, error) {
	e.started = false
	return append(dst, e.best...), nil
}

// compareAsUTF16 orders UTF-8 as Java orders strings, where the characters from
// U+E000 to U+FFFF come after all others.
func compareAsUTF16(a, b []byte) int {
	rank := func(c byte) int {
		if c == 0xee || c == 0xef {
			return int(c) + 0x100
		}
		return int(c)
	}
	return slices.CompareFunc(a, b, func(x, y byte) int { return cmp.Compare(rank(x), rank(y)) })
}
