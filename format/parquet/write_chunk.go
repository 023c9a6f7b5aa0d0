package parquet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A chunkWriter encodes and writes column chunks, one at a time.
type chunkWriter struct {
	out     *countingWriter
	headers *thrift.Encoder
	codec   pageCodec

	column   *outputColumn
	metadata format.ColumnMetaData
	header   format.PageHeader

	page       entries
	dictionary dictionaryBuilder
	numbers    []uint16 // in the dictionary, of the values of one or more pages
	kept       []uint16 // the numbers that the next pages need, if the whole chunk's could be kept
	encoded    []byte
	compressor pageCompressor
	runBlock   [packedRun]int32
	deltaBlock [deltaBlock]int64
}

// chunkWriters saves a task that writes many small files from making a compressor for each.
var chunkWriters sync.Pool

func takeChunkWriter(out *countingWriter, codec pageCodec) *chunkWriter {
	w, ok := chunkWriters.Get().(*chunkWriter)
	if !ok {
		w = &chunkWriter{dictionary: newDictionaryBuilder()}
	}
	w.out, w.headers, w.codec = out, thrift.NewEncoder(new(thrift.CompactProtocol).NewWriter(out)), codec
	return w
}

func (w *chunkWriter) release() {
	if cap(w.page.values) > 4*pageBytes { // a large cell made the buffers grow
		w.page, w.numbers, w.encoded, w.compressor.packed = entries{}, nil, nil, nil
	}
	w.out, w.headers, w.column, w.kept = nil, nil, nil, nil
	chunkWriters.Put(w)
}

// write writes c, the group's current column. The result is valid until the next call.
func (w *chunkWriter) write(c *outputColumn, group *pendingGroup) (*format.ColumnMetaData, error) {
	w.column = c
	w.metadata = format.ColumnMetaData{Type: c.stored, PathInSchema: c.path, Codec: w.codec, Encoding: append(w.metadata.Encoding[:0], format.RLE)}
	start := w.out.offset
	useDictionary, err := w.buildDictionary(group)
	if err != nil {
		return nil, err
	}
	var extremes bounds
	if useDictionary {
		extremes.add(c, w.dictionary.values)
		w.metadata.DictionaryPageOffset = start
		w.header = format.PageHeader{Type: format.DictionaryPage}
		w.header.DictionaryPageHeader.Set(format.DictionaryPageHeader{NumValues: int32(w.dictionary.count()), Encoding: format.Plain})
		if err := w.writePage(w.dictionary.values, format.Plain); err != nil {
			return nil, err
		}
	}
	w.metadata.DataPageOffset = w.out.offset
	encoding, chosen := format.Plain, false
	readErr := group.eachPage(c, &w.page, func() bool {
		if useDictionary {
			encoding = format.RLEDictionary
		} else if extremes.add(c, w.page.values); !chosen && len(w.page.values) > 0 {
			encoding, chosen = w.chooseEncoding(), true
		}
		err = w.writeDataPage(encoding)
		return err == nil
	})
	w.metadata.TotalCompressedSize = w.out.offset - start
	w.metadata.Statistics.MinValue, w.metadata.Statistics.MaxValue = extremes.forFooter(c.order)
	return &w.metadata, cmp.Or(err, readErr)
}

// buildDictionary reports whether the chunk's values repeat enough for a dictionary, and fit in one.
func (w *chunkWriter) buildDictionary(group *pendingGroup) (fits bool, err error) {
	const leastRepeats, mostKept = 4, 2 * groupRows
	if w.column.stored == format.Boolean {
		return false, nil
	}
	w.dictionary.reset(int(group.rows / leastRepeats))
	values := 0
	w.numbers = w.numbers[:0]
	err = group.eachPage(w.column, &w.page, func() bool {
		if values > mostKept {
			w.numbers = w.numbers[:0]
		}
		earlier := len(w.numbers)
		w.numbers, fits = w.dictionary.appendNumbers(w.numbers, w.page.values, w.column.width)
		values += len(w.numbers) - earlier
		return fits
	})
	if w.kept = nil; len(w.numbers) == values {
		w.kept = w.numbers
	}
	return fits && values > 0 && values >= 2*w.dictionary.count(), err
}

// chooseEncoding returns the encoding that makes the page's first values smallest. PLAIN must
// win clearly, since it gives the codec much more to do, also when the file is read.
// BYTE_STREAM_SPLIT is no candidate, since Spark's usual reader lacks it.
func (w *chunkWriter) chooseEncoding() format.Encoding {
	const sampleBytes = 16 << 10
	other := format.DeltaBinaryPacked
	switch w.column.stored {
	case format.Int32, format.Int64:
	case format.ByteArray:
		other = format.DeltaLengthByteArray
	default:
		return format.Plain
	}
	rest, count := w.page.values, 0
	for ; len(rest) > 0 && len(w.page.values)-len(rest) < sampleBytes; count++ {
		_, rest = cutValue(rest, w.column.width)
	}
	size := func(encoding format.Encoding) int {
		w.encoded = w.appendValues(w.encoded[:0], w.page.values[:len(w.page.values)-len(rest)], count, encoding)
		packed, _ := w.compressor.compress(w.codec, w.column.stored, w.encoded) // the page itself reports a failure
		return len(packed)
	}
	if size(other)*7/8 < size(format.Plain) {
		return other
	}
	return format.Plain
}

func (w *chunkWriter) appendValues(dst, values []byte, count int, encoding format.Encoding) []byte {
	switch c := w.column; {
	case encoding == format.RLEDictionary:
		if len(w.kept) == 0 {
			w.numbers, _ = w.dictionary.appendNumbers(w.numbers[:0], values, c.width)
			w.kept = w.numbers
		}
		numbers := w.kept[:count]
		w.kept = w.kept[count:]
		width := max(1, bits.Len(uint(w.dictionary.count()-1)))
		return appendRuns(append(dst, byte(width)), numbers, width, &w.runBlock)
	case encoding == format.DeltaBinaryPacked:
		return appendDeltas(dst, values, count, c.width, &w.deltaBlock)
	case encoding == format.DeltaLengthByteArray:
		return appendContents(appendDeltas(slices.Grow(dst, len(values)), values, count, 0, &w.deltaBlock), values)
	case c.stored == format.Boolean:
		return appendBooleans(dst, values)
	}
	return append(dst, values...)
}

func (w *chunkWriter) appendLevels(dst, levels []byte, highest byte) []byte {
	if highest == 0 {
		return dst
	}
	start := len(dst) + 4
	dst = appendRuns(append(dst, 0, 0, 0, 0), levels, bits.Len8(highest), &w.runBlock)
	binary.LittleEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst
}

func (w *chunkWriter) writeDataPage(encoding format.Encoding) error {
	c, page, values := w.column, &w.page, w.page.count
	if c.definition > 0 {
		values = bytes.Count(page.definitions, []byte{c.definition})
	}
	if values == 0 && encoding != format.RLEDictionary { // readers differ on deltas of no values
		encoding = format.Plain
	}
	w.encoded = w.appendLevels(w.encoded[:0], page.repetitions, c.repetition)
	w.encoded = w.appendLevels(w.encoded, page.definitions, c.definition)
	w.encoded = w.appendValues(w.encoded, page.values, values, encoding)

	nulls := int64(page.count - values)
	w.metadata.NumValues += int64(page.count)
	w.metadata.Statistics.NullCount += nulls
	w.header = format.PageHeader{Type: format.DataPage}
	w.header.DataPageHeader.Set(format.DataPageHeader{
		NumValues: int32(page.count), Encoding: encoding, Statistics: format.Statistics{NullCount: nulls},
		DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
	})
	return w.writePage(w.encoded, encoding)
}

// writePage completes the header, and writes it and the page.
func (w *chunkWriter) writePage(page []byte, encoding format.Encoding) error {
	packed, err := w.compressor.compress(w.codec, w.column.stored, page)
	if err != nil {
		return err
	}
	if max(len(page), len(packed), w.page.count) > math.MaxInt32 {
		return fmt.Errorf("column %q has more than 2 GiB in one row, which is Parquet's limit", strings.Join(w.column.path, "."))
	}
	if !slices.Contains(w.metadata.Encoding, encoding) {
		w.metadata.Encoding = append(w.metadata.Encoding, encoding)
	}
	w.header.UncompressedPageSize, w.header.CompressedPageSize = int32(len(page)), int32(len(packed))
	w.header.CRC = int32(crc32.ChecksumIEEE(packed))
	start := w.out.offset
	if err := w.headers.Encode(&w.header); err != nil {
		return err
	}
	w.metadata.TotalUncompressedSize += w.out.offset - start + int64(len(page))
	_, err = w.out.Write(packed)
	return err
}
