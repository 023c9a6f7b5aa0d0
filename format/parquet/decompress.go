package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// Decoders have tables that are worth keeping from one split to the next.
var zstdDecoders, gzipReaders, brotliReaders sync.Pool

var errWrongSize = errors.New("the size is not the one in its header")

func checkCodec(codec format.CompressionCodec) error {
	if codec == format.LZO || codec < format.Uncompressed || codec > format.Lz4Raw {
		return fmt.Errorf("the codec %v (%d) is not supported", codec, codec)
	}
	return nil
}

// codecMemory returns what it takes to decompress a page of the given size, besides the page.
func codecMemory(codec format.CompressionCodec, page int64) int64 {
	const tables, brotliWindow = 512 << 10, 16 << 20
	switch codec {
	case format.Zstd, format.Gzip:
		return tables
	case format.Brotli:
		return tables + min(2*page, brotliWindow)
	default:
		return 0
	}
}

// decompress fills page, which has padding after it, from stored.
func decompress(codec format.CompressionCodec, page, stored []byte) (err error) {
	if len(page) == 0 { // some writers store nothing for no bytes
		return nil
	}
	n := len(page)
	switch codec {
	case format.Snappy:
		if n, err = snappy.DecodedLen(stored); err == nil && n == len(page) {
			_, err = snappy.Decode(page, stored)
		}
	case format.Zstd:
		n, err = decompressZstd(page, stored)
	case format.Gzip:
		r := pooled(&gzipReaders, func() *gzip.Reader { return new(gzip.Reader) })
		defer gzipReaders.Put(r)
		if err = r.Reset(bytes.NewReader(stored)); err == nil {
			err = readExactly(r, page)
		}
	case format.Brotli:
		r := pooled(&brotliReaders, func() *brotli.Reader { return brotli.NewReader(nil) })
		if err = r.Reset(bytes.NewReader(stored)); err == nil {
			err = readExactly(r, page)
		}
		if err == nil {
			brotliReaders.Put(r)
		}
	case format.Lz4, format.Lz4Raw:
		// Hadoop frames the blocks of LZ4, but other writers gave that name to a bare block.
		if codec == format.Lz4Raw || !decompressHadoopLZ4(page, stored) {
			n, err = lz4.UncompressBlock(stored, page)
		}
	default:
		copy(page, stored)
		n = len(stored)
	}
	if err == nil && n != len(page) {
		err = errWrongSize
	}
	if err != nil {
		return damaged("%v: %v", codec, err)
	}
	return nil
}

func pooled[T any](pool *sync.Pool, create func() *T) *T {
	if kept, ok := pool.Get().(*T); ok {
		return kept
	}
	return create()
}

func decompressZstd(page, stored []byte) (int, error) {
	decoder := pooled(&zstdDecoders, func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true)) // these options are valid
		return decoder
	})
	defer zstdDecoders.Put(decoder)
	plain, err := decoder.DecodeAll(stored, page[:0:len(page)+padding])
	if len(plain) == len(page) && &plain[0] != &page[0] {
		copy(page, plain)
	}
	return len(plain), err
}

// readExactly fills page, and reads on to the end of r so that any checksum is checked.
func readExactly(r io.Reader, page []byte) error {
	if _, err := io.ReadFull(r, page); err != nil {
		return err
	}
	switch _, err := io.ReadFull(r, page[len(page):][:1]); err {
	case io.EOF:
		return nil
	case nil:
		return errWrongSize
	default:
		return err
	}
}

// decompressHadoopLZ4 reports whether stored is frames that fill page. A frame has its
// plain size, and then blocks that each follow their stored size.
func decompressHadoopLZ4(page, stored []byte) bool {
	for owed := 0; len(stored) >= 4; {
		size := int(binary.BigEndian.Uint32(stored))
		if stored = stored[4:]; owed == 0 {
			owed = size
			continue
		}
		if owed > len(page) || size > len(stored) {
			return false
		}
		n, err := lz4.UncompressBlock(stored[:size], page[:owed])
		if err != nil {
			return false
		}
		page, stored, owed = page[n:], stored[size:], owed-n
	}
	return len(page) == 0 && len(stored) == 0
}
