// Package aggregate is Hadoop's built-in reducer of that name. A mapper prints
// "Function:id", a tab and a value, and the output is the id and the result.
//
// Every function is turned into sums or extremes of small numbers, which the
// engine folds in a hash table. What does not fit a number, such as the values
// to be told apart, moves into the key, where the shuffle bounds its memory.
package aggregate

import (
	"bytes"
	"fmt"
	"iter"
	"strings"

	"example.com/tuskless"
	"example.com/tuskless/internal/writable"
	"example.com/tuskless/progress"
)

// A Context takes the records of an aggregate job's mapper.
type Context = tuskless.Context[[]byte, Tally]

// Open returns the function that passes a mapper's records to c. After the last,
// finish makes the counter of their bytes describe them as they were printed.
func Open(c *Context) (emit func(key, value []byte) error, finish func()) {
	e := &emitter{c: c}
	return e.emit, func() { c.Count(progress.MapOutputBytes.Group, progress.MapOutputBytes.Counter, e.uncounted) }
}

type emitter struct {
	c         *Context
	name      spelling
	shuffled  []byte
	uncounted int64 // the bytes printed, less those that the engine counts
}

func (e *emitter) emit(key, value []byte) (err error) {
	if !e.name.begins(key) {
		if e.name, err = spellingOf(key); err != nil {
			return err
		}
	}
	var tally Tally
	shuffled := key[len(e.name.prefix)-1:]
	if e.name.code == ':' {
		_, tally, err = readSum(nil, value)
	} else {
		e.shuffled, tally, err = e.name.read(e.name.appendKey(e.shuffled[:0], key), value)
		shuffled = e.shuffled
	}
	if err != nil {
		return fmt.Errorf("aggregate: the value of %.200q is %.200q, %w", key, value, err)
	}
	e.uncounted += writable.TextSize(key) + writable.TextSize(value) - writable.TextSize(shuffled) - tallySize
	e.c.Emit(shuffled, tally)
	return nil
}

// GroupKey is the job's group key: the key as the mapper printed it, so that it
// lands in the same part file as in Hadoop.
func GroupKey() func(dst, shuffled []byte) []byte {
	return func(dst, shuffled []byte) []byte {
		dst, _ = appendPrinted(dst, shuffled)
		return dst
	}
}

// Reduce is the job's reducer.
func Reduce(c *tuskless.Context[[]byte, []byte], groups iter.Seq[*tuskless.Group[[]byte, Tally]]) (err error) {
	var name spelling
	var total total
	var key, result []byte
	for group := range groups {
		var itemStart int
		if key, itemStart = appendPrinted(key[:0], group.Key()); !name.begins(key) {
			if name, err = spellingOf(key); err != nil {
				return err
			}
			total = name.newTotal(c.Task)
		}
		for shuffled, tally := range group.Pairs() {
			total.add(shuffled[itemStart:], tally)
		}
		if result, err = total.flush(result[:0]); err != nil {
			return fmt.Errorf("aggregate: %.200q: %w", key, err)
		}
		c.Emit(key[len(name.prefix):], result)
	}
	return nil
}

// A function is one way to aggregate.
type function struct {
	name string // with its colon
	// itemized tells that read appends to the key.
	itemized bool
	// read turns a value into a tally, and perhaps an item at the end of key.
	read     func(key, value []byte) ([]byte, Tally, error)
	newTotal func(*tuskless.Task) total
}

// A total gathers the tallies of one id, which come in the order of their items.
type total interface {
	add(item []byte, tally Tally)
	// flush appends the result, and starts afresh.
	flush(dst []byte) ([]byte, error)
}

// functions is in the order of the names.
var functions = [...]function{
	{"DoubleValueSum:", true, readDouble, func(*tuskless.Task) total { return new(exactSum) }},
	{"LongValueMax:", false, readMax, func(*tuskless.Task) total { return new(long) }},
	{"LongValueMin:", false, readMin, func(*tuskless.Task) total { return new(long) }},
	{"LongValueSum:", false, readSum, func(*tuskless.Task) total { return new(long) }},
	{"StringValueMax:", true, readItem, func(*tuskless.Task) total { return &extreme{sign: 1} }},
	{"StringValueMin:", true, readItem, func(*tuskless.Task) total { return &extreme{sign: -1} }},
	{"UniqValueCount:", true, readItem, newDistinct},
	{"ValueHistogram:", true, readCountedItem, newHistogram},
}

// spellingOf finds the function that a printed key names, in any case.
func spellingOf(key []byte) (spelling, error) {
	prefix := key[:bytes.IndexByte(key, ':')+1]
	for i := range functions {
		if f := &functions[i]; string(prefix) == f.name {
			return spelling{f, f.name, usualCode(i)}, nil
		}
	}
	var names []string
	for i := range functions {
		if f := &functions[i]; len(prefix) == len(f.name) && strings.EqualFold(string(prefix), f.name) {
			return spelling{f, string(prefix), unusualCode(string(prefix))}, nil
		}
		names = append(names, functions[i].name)
	}
	return spelling{}, fmt.Errorf("aggregate: the key %.200q does not start with one of %s", key, strings.Join(names, " "))
}
