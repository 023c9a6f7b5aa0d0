package parquet

import (
	"fmt"
	"hash/crc32"
	"math/bits"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A pageHeader is the part of a page's header that a reader needs.
type pageHeader struct {
	Type       format.PageType    `thrift:"1,required"`
	PlainSize  int32              `thrift:"2,required"`
	Size       int32              `thrift:"3,required"`
	Checksum   thrift.Null[int32] `thrift:"4,optional"`
	V1         pageV1             `thrift:"5,optional"`
	Dictionary dictionaryPage     `thrift:"7,optional"`
	V2         pageV2             `thrift:"8,optional"`
}

// A pageV1 has its levels compressed with its values.
type pageV1 struct {
	Entries     int32           `thrift:"1,required"`
	Encoding    format.Encoding `thrift:"2,required"`
	Definitions format.Encoding `thrift:"3,required"`
	Repetitions format.Encoding `thrift:"4,required"`
}

// A pageV2 has its levels, as they are, before its compressed values.
type pageV2 struct {
	Entries         int32             `thrift:"1,required"`
	Encoding        format.Encoding   `thrift:"4,required"`
	DefinitionBytes int32             `thrift:"5,required"`
	RepetitionBytes int32             `thrift:"6,required"`
	Compressed      thrift.Null[bool] `thrift:"7,optional"`
}

type dictionaryPage struct {
	Count    int32           `thrift:"1,required"`
	Encoding format.Encoding `thrift:"2,required"`
}

// read decodes the header at the window's start, in the given chunk.
func (h *pageHeader) read(metadata metadataReader, w *window, chunk chunkPages) error {
	// Some writers understate a chunk's plain size, so it is trusted only against a huge page.
	const plausible = 16 << 20
	*h = pageHeader{}
	switch err := metadata.decode(w, h); {
	case err != nil:
		return err
	case h.Size < 0, int64(h.Size) > w.end-w.offset, h.PlainSize < 0, int64(h.PlainSize) > max(chunk.PlainSize, plausible):
		return damaged("a page is larger than its column")
	}
	return nil
}

// nextPage starts on the chunk's next data page.
func (c *column) nextPage() error {
	for h := &c.shared.header; c.inPage == 0; {
		c.pageOffset = c.source.offset
		err := h.read(c.shared.metadata, &c.source, c.chunk)
		if err != nil {
			return err
		}
		switch h.Type {
		case format.DictionaryPage:
			err = c.readDictionary(h)
		case format.DataPage:
			err = c.readV1(h)
		case format.DataPageV2:
			err = c.readV2(h)
		default: // the format lets a reader pass over other kinds
		}
		if err != nil {
			return err
		}
		c.source.skip(int64(h.Size))
	}
	return nil
}

// load returns the page's bytes, of which the first raw are stored as they are.
func (c *column) load(h *pageHeader, raw int) (page []byte, err error) {
	var stored []byte
	if size := int(h.Size); c.source.holds(size) {
		stored, err = c.source.peek(size)
	} else if c.shared.stored, err = resize(&c.shared.budget, c.shared.stored, 0, size); err == nil {
		stored, err = c.shared.stored, c.source.copyTo(c.shared.stored)
	}
	if err != nil {
		return nil, err
	}
	if stored = stored[:h.Size]; h.Checksum.Valid && crc32.ChecksumIEEE(stored) != uint32(h.Checksum.V) {
		return nil, damaged("the page's checksum does not match")
	}
	kept := len(c.decoder.dictionary.data)
	if c.pages, err = resize(&c.shared.budget, c.pages, kept, kept+int(h.PlainSize)); err != nil {
		return nil, err
	}
	c.decoder.dictionary.data, page = c.pages[:kept], c.pages[kept:]
	codec := c.chunk.Codec
	if h.V2.Compressed.Valid && !h.V2.Compressed.V {
		codec = format.Uncompressed
	}
	copy(page, stored[:raw])
	return page, decompress(codec, page[raw:], stored[raw:])
}

func (c *column) readDictionary(h *pageHeader) error {
	count, starts := int(h.Dictionary.Count), c.decoder.dictionary.starts
	switch encoding := h.Dictionary.Encoding; {
	case encoding != format.Plain && encoding != oldDictionary, c.stored == format.Boolean:
		return fmt.Errorf("a dictionary of %v values in the encoding %v is not supported", c.stored, encoding)
	case c.pageOffset != c.chunk.start():
		return damaged("a dictionary is not its column's first page")
	case count < 0, c.size == 0 && count > int(h.PlainSize)/4:
		return damaged("a dictionary is too short for %d values", count)
	}
	page, err := c.load(h, 0)
	if err == nil && c.size == 0 {
		starts, err = resize(&c.shared.budget, starts, 0, count+1)
	}
	if err != nil {
		return err
	}
	return c.decoder.setDictionary(page, count, starts)
}

func (c *column) readV1(h *pageHeader) error {
	page, err := c.load(h, 0)
	if err != nil {
		return err
	}
	rest, entries := cursor{data: page}, int(h.V1.Entries)
	resetLevels(&c.repetitionRuns, &rest, h.V1.Repetitions, c.repetition, entries)
	resetLevels(&c.definitionRuns, &rest, h.V1.Definitions, c.definition, entries)
	return c.startPage(&rest, h.V1.Encoding, entries)
}

// resetLevels starts on the levels at the front of a version 1 page.
func resetLevels(levels *runs, page *cursor, encoding format.Encoding, highest int32, entries int) {
	switch width := bits.Len32(uint32(highest)); {
	case width == 0:
	case encoding == format.RLE:
		levels.reset(page.prefixed(), width)
	case encoding == format.BitPacked && entries >= 0:
		if data := page.take(uint64(entries*width+7) / 8); page.err == nil {
			reverseBitOrder(data, width, entries)
			levels.resetPacked(data, width)
		}
	default:
		page.fail(damaged("its levels have the encoding %v", encoding))
	}
}

func (c *column) readV2(h *pageHeader) error {
	repetitions, definitions := int(h.V2.RepetitionBytes), int(h.V2.DefinitionBytes)
	if repetitions < 0 || definitions < 0 || repetitions+definitions > int(min(h.Size, h.PlainSize)) {
		return damaged("a page's levels are larger than the page")
	}
	page, err := c.load(h, repetitions+definitions)
	if err != nil {
		return err
	}
	rest := cursor{data: page}
	c.repetitionRuns.reset(rest.take(uint64(repetitions)), bits.Len32(uint32(c.repetition)))
	c.definitionRuns.reset(rest.take(uint64(definitions)), bits.Len32(uint32(c.definition)))
	return c.startPage(&rest, h.V2.Encoding, int(h.V2.Entries))
}

func (c *column) startPage(values *cursor, encoding format.Encoding, entries int) error {
	if values.err != nil {
		return values.err
	}
	if entries < 0 || int64(entries) > c.inChunk {
		return damaged("a page has %d values, where its column has %d left", entries, c.inChunk)
	}
	c.inPage = entries
	return c.decoder.reset(encoding, values.data, entries)
}
