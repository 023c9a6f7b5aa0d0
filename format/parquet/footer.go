package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"example.com/tuskless/format/row"
	"example.com/tuskless/input"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	// trailerSize counts the footer's length and the magic that follow the footer.
	trailerSize = 8
	// tailRead is enough for most footers, and footerRead is the step through a larger one.
	tailRead, footerRead = 64 << 10, 512 << 10
)

// The numbers of the footer's fields.
const (
	schemaField    = 2
	rowCountField  = 3
	rowGroupsField = 4
	keyValuesField = 5
)

var (
	errEncrypted = errors.New("encrypted Parquet is not supported: decrypt the file first")
	errNoList    = damaged("a list is missing")
)

// A footer reads what a file says about itself, one piece at a time, since the whole
// may be larger than the memory budget.
type footer struct {
	window
	metadata metadataReader
	start    int64 // where the footer begins, and the pages end
	lastID   int64 // of the field that was read last
	rows     int64 // in the file, once that field has been passed
}

// A rowGroup is the part of a row group's metadata that a reader needs.
type rowGroup struct {
	Chunks []chunk `thrift:"1,required"`
	Rows   int64   `thrift:"3,required"`
}

// A chunk is the pages of one column in one row group.
type chunk struct {
	OtherFile  string                `thrift:"1,optional"`
	Pages      chunkPages            `thrift:"3,optional"`
	Encryption thrift.Null[struct{}] `thrift:"8,optional"`
}

type chunkPages struct {
	Type             format.Type             `thrift:"1,required"`
	Codec            format.CompressionCodec `thrift:"4,required"`
	Entries          int64                   `thrift:"5,required"`
	PlainSize        int64                   `thrift:"6,required"`
	Size             int64                   `thrift:"7,required"`
	DataOffset       int64                   `thrift:"9,required"`
	DictionaryOffset int64                   `thrift:"11,optional"`
}

func (p chunkPages) start() int64 {
	if p.DictionaryOffset > 0 && p.DictionaryOffset < p.DataOffset {
		return p.DictionaryOffset
	}
	return p.DataOffset
}

// footerAt returns a reader for the part of a footer that lies before end.
func footerAt(in *input.Stream, start, end int64) *footer {
	buffer := make([]byte, min(end-start, footerRead))
	return &footer{window: window{file: in, offset: start, end: end, buffer: buffer}, metadata: newMetadataReader(), start: start}
}

// findFooter looks for the footer at the file's end.
func findFooter(in *input.Stream) (*footer, error) {
	size := in.Split.File.Size
	tail := make([]byte, min(size, tailRead))
	if err := readAt(in, tail, size-int64(len(tail))); err != nil {
		return nil, err
	}
	if len(tail) < len(magic)+trailerSize || string(tail[len(tail)-len(magic):]) != magic {
		return nil, explainNoFooter(in)
	}
	tail, trailer := tail[:len(tail)-trailerSize], tail[len(tail)-trailerSize:]
	length, end := int64(binary.LittleEndian.Uint32(trailer)), size-trailerSize
	if length > end-int64(len(magic)) {
		return nil, damaged("a footer of %d bytes is too long for it", length)
	}
	f := footerAt(in, end-length, end)
	if before := int64(len(tail)) - length; before >= 0 {
		f.held = tail[before:]
	}
	return f, nil
}

func explainNoFooter(in *input.Stream) error {
	head := make([]byte, min(in.Split.File.Size, int64(len(magic))))
	switch err := readAt(in, head, 0); {
	case err != nil:
		return err
	case len(head) == 0:
		return errors.New("the file is empty, and even a Parquet file of no rows has a footer")
	case string(head) == encryptedMagic:
		return errEncrypted
	case string(head) == magic:
		return errors.New("the Parquet footer is missing: the file was cut short, or is still being written")
	}
	return fmt.Errorf("not a Parquet file: it starts with %q and not %q", head, magic)
}

// list moves on to the list of structs with the given field number, and returns its length.
func (f *footer) list(wanted int64) (size uint64, err error) {
	for {
		var id int64
		var kind, element thrift.Type
		err := scan(&f.window, func(c *cursor) {
			id, kind = c.field(f.lastID)
			if size, element = 1, kind; kind == thrift.LIST {
				size, element = c.list()
			} else if id == rowCountField && kind == thrift.I64 {
				size, f.rows = 0, c.varint()
			}
		})
		switch f.lastID = id; {
		case err != nil:
			return 0, err
		case kind == thrift.STOP:
			return 0, errNoList
		case id == wanted && kind == thrift.LIST && (element == thrift.STRUCT || size == 0):
			return size, nil
		case kind == thrift.TRUE, kind == thrift.FALSE:
			continue
		}
		for range size {
			if _, err := takeValue(&f.window, element); err != nil {
				return 0, err
			}
		}
	}
}

// schema reads the tree of fields.
func (f *footer) schema() (*fileSchema, error) {
	size, err := f.list(schemaField)
	if err != nil {
		return nil, err
	}
	return parseSchema(func() (element format.SchemaElement, err error) {
		if size == 0 {
			return element, damaged("the schema is incomplete")
		}
		size--
		err = f.metadata.decode(&f.window, &element)
		element.Name = strings.Clone(element.Name)
		return element, err
	})
}

// rowGroup reads the next row group, and checks the chunks of the given leaves.
func (f *footer) rowGroup(group *rowGroup, schema *fileSchema, leaves []*leaf) error {
	clear(group.Chunks)
	group.Chunks = group.Chunks[:0]
	if err := f.metadata.decode(&f.window, group); err != nil {
		return err
	}
	switch {
	case len(group.Chunks) != len(schema.leaves):
		return damaged("a row group has %d columns, and the schema %d", len(group.Chunks), len(schema.leaves))
	case group.Rows == 0 && (len(group.Chunks) == 0 || group.Chunks[0].Pages.Entries == 0):
		return nil
	case group.Rows <= 0, len(group.Chunks) > 0 && !schema.leaves[0].mayHave(group.Chunks[0].Pages.Entries, group.Rows):
		return damaged("a row group's count of %d rows is wrong", group.Rows)
	}
	for _, leaf := range leaves {
		if err := f.check(group.Chunks[leaf.number], leaf, group.Rows); err != nil {
			return fmt.Errorf("column %s: %w", leaf.path, err)
		}
	}
	return nil
}

func (f *footer) check(c chunk, leaf *leaf, rows int64) error {
	switch pages := c.Pages; {
	case c.Encryption.Valid:
		return errEncrypted
	case c.OtherFile != "":
		return fmt.Errorf("its pages are in another file, %q: read that one", c.OtherFile)
	case pages.Type != leaf.stored:
		return damaged("a row group has it as %v, and the schema as %v", pages.Type, leaf.stored)
	case pages.start() < int64(len(magic)), pages.Size <= 0, pages.Size > f.start-pages.start(), pages.PlainSize < 0:
		return damaged("its pages lie outside the file")
	case !leaf.mayHave(pages.Entries, rows):
		return damaged("it has %d values for %d rows", pages.Entries, rows)
	}
	return checkCodec(c.Pages.Codec)
}

// fromSpark reads the rest of the footer, to tell whether Spark wrote the file.
func (f *footer) fromSpark() (bool, error) {
	size, err := f.list(keyValuesField)
	if errors.Is(err, errNoList) {
		return false, nil
	}
	for ; size > 0 && err == nil; size-- {
		var pair struct {
			Key string `thrift:"1,required"`
		}
		if err = f.metadata.decode(&f.window, &pair); strings.HasPrefix(pair.Key, "org.apache.spark.") {
			return true, err
		}
	}
	return false, err
}

// readSchema returns the types of all of a file's fields.
func readSchema(in *input.Stream) (row.Schema, error) {
	f, err := findFooter(in)
	if err != nil {
		return nil, err
	}
	schema, err := f.schema()
	if err != nil {
		return nil, err
	}
	// A copy keeps an INT96 time in 64 bits, where nanoseconds reach only from 1677 to
	// 2262. Spark's times have no more than microseconds, so all of them can be copied.
	if times := schema.leavesStoredAs(format.Int96); times != nil {
		spark, err := f.fromSpark()
		if err != nil {
			return nil, err
		}
		for i := 0; spark && i < len(times); i++ {
			times[i].typ.Unit = time.Microsecond
		}
	}
	return schema.root.rowType().Fields, nil
}
