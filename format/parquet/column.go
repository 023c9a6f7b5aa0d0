package parquet

import (
	"fmt"

	"example.com/tuskless/format/row"
)

// A column reads a leaf's entries, a batch at a time. An entry is a value, or a null
// whose definition level tells how much of the way to the leaf exists. Its repetition
// level tells which list it adds an element to; zero starts a row.
type column struct {
	// The batch: at is the next entry. A column that is a whole field keeps no levels.
	at                       int
	values                   []row.Value
	definitions, repetitions []int32

	*leaf
	shared *shared
	nested bool

	chunk      chunkPages
	source     window
	inChunk    int64 // entries that are in no batch yet
	inPage     int
	pageOffset int64
	pages      []byte // the dictionary, and then the current page

	definitionRuns, repetitionRuns runs
	decoder                        valueDecoder
}

// shared is what the columns of one reader have in common.
type shared struct {
	budget   budget
	metadata metadataReader
	header   pageHeader
	stored   []byte // a compressed page that is larger than its column's window
	scratch  batchScratch
}

func newColumn(l *leaf, common *shared, batch int) *column {
	return &column{
		leaf: l, shared: common, decoder: valueDecoder{leaf: l, scratch: &common.scratch},
		values: make([]row.Value, 0, batch), definitions: make([]int32, batch), repetitions: make([]int32, batch),
	}
}

// start moves on to the column's chunk in the next row group.
func (c *column) start(chunk chunkPages, source window) {
	c.chunk, c.source, c.inChunk = chunk, source, chunk.Entries
	c.decoder.dictionary = dictionary{starts: c.decoder.dictionary.starts}
}

// exhausted reports whether all the chunk's entries have been taken.
func (c *column) exhausted() bool { return c.at == len(c.values) && c.inChunk == 0 }

// fill decodes the next batch, which makes the last one invalid.
func (c *column) fill() error {
	if err := c.decodeBatch(); err != nil {
		return c.locate(err)
	}
	return nil
}

func (c *column) locate(err error) error {
	return fmt.Errorf("column %s, page at byte %d: %w", c.path, c.pageOffset, err)
}

func (c *column) decodeBatch() error {
	if c.inChunk == 0 {
		return damaged("the column ends before its row group")
	}
	if err := c.nextPage(); err != nil {
		return err
	}
	n := min(c.inPage, cap(c.values), c.decoder.most)
	c.at, c.values, c.inPage, c.inChunk = 0, c.values[:n], c.inPage-n, c.inChunk-int64(n)
	present, err := c.decodeLevels(n)
	if err != nil {
		return err
	}
	if err := c.decoder.read(c.values[:present]); err != nil {
		return err
	}
	// The values are at the front. Move each to its entry, last first, until no null is left.
	for i := n - 1; i >= present; i-- {
		if c.definitions[i] == c.definition {
			present--
			c.values[i] = c.values[present]
		} else {
			c.values[i] = row.Value{Kind: row.Null}
		}
	}
	return nil
}

// decodeLevels returns how many of the next n entries have a value.
func (c *column) decodeLevels(n int) (present int, err error) {
	if c.repetition > 0 {
		if err := c.repetitionRuns.read(c.repetitions[:n]); err != nil {
			return 0, err
		}
	}
	if c.definition == 0 || !c.nested && c.definitionRuns.skipRepeats(c.definition, n) {
		return n, nil
	}
	err = c.definitionRuns.read(c.definitions[:n])
	full, highest := c.definition, int32(0)
	for _, level := range c.definitions[:n] {
		if highest = max(highest, level); level == full {
			present++
		}
	}
	if err == nil && highest > full {
		err = damaged("a value has the level %d, of %d", highest, full)
	}
	return present, err
}
