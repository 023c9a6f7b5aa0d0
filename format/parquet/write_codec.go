package parquet

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"example.com/tuskless/codec"
)

type pageCodec = format.CompressionCodec

// pageCodecNamed takes the name in a job's output settings.
func pageCodecNamed(name string) (pageCodec, error) {
	short := strings.ToLower(name)
	if known, err := codec.Set(nil).ByName(name); err == nil {
		short = known.Info().Name
	}
	switch short {
	case "", "zstd":
		return format.Zstd, nil
	case "gzip":
		return format.Gzip, nil
	case "snappy":
		return format.Snappy, nil
	case "lz4":
		return format.Lz4Raw, nil
	case "none":
		return format.Uncompressed, nil
	}
	return 0, fmt.Errorf("cannot write Parquet with the codec %q: choose zstd, gzip, snappy, lz4 or none", name)
}

// A pageCompressor keeps the state of the codecs that it has used.
type pageCompressor struct {
	zstd   [zstd.SpeedDefault + 1]*zstd.Encoder // by level
	gzip   *gzip.Writer
	lz4    *lz4.Compressor
	packed []byte
}

// compress returns bytes that are valid until its next call.
func (c *pageCompressor) compress(with pageCodec, stored format.Type, page []byte) (_ []byte, err error) {
	switch with {
	case format.Zstd:
		level := zstd.SpeedFastest
		if stored == format.Double { // these look random, and the fastest level soon skips too far to see them repeat
			level = zstd.SpeedDefault
		}
		if c.zstd[level] == nil {
			c.zstd[level], err = zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(512<<10),
				zstd.WithLowerEncoderMem(level == zstd.SpeedDefault), zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true), zstd.WithAllLitEntropyCompression(true))
			if err != nil {
				return nil, err
			}
		}
		c.packed = c.zstd[level].EncodeAll(page, c.packed[:0])
	case format.Gzip:
		if c.gzip == nil {
			c.gzip = gzip.NewWriter(nil)
		}
		packed := bytes.NewBuffer(c.packed[:0])
		c.gzip.Reset(packed)
		if _, err = c.gzip.Write(page); err == nil {
			err = c.gzip.Close()
		}
		c.packed = packed.Bytes()
	case format.Snappy:
		c.packed = snappy.Encode(c.packed[:cap(c.packed)], page)
	case format.Lz4Raw:
		if c.lz4 == nil {
			c.lz4 = new(lz4.Compressor)
		}
		size := lz4.CompressBlockBound(len(page))
		c.packed = slices.Grow(c.packed[:0], size)[:size]
		size, err = c.lz4.CompressBlock(page, c.packed)
		c.packed = c.packed[:size]
	default:
		return page, nil
	}
	return c.packed, err
}
