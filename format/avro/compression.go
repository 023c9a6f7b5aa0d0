package avro

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/snappy"

	"example.com/tuskless/codec"
	"example.com/tuskless/format/internal/frames"
)

// A compression decodes the blocks of one reader.
type compression interface {
	// memory returns what it takes to read a block of the given stored size that starts with head.
	memory(head []byte, size int64) int64
	// open returns the data of such a block.
	open(head []byte, stored *io.LimitedReader) (io.ReadCloser, error)
}

func compressionNamed(name string) (compression, error) {
	switch name {
	case "", "null":
		return uncompressed{}, nil
	case "deflate":
		return new(deflated), nil
	case "snappy":
		return new(snappyBlocks), nil
	case "zstandard":
		return streams{codec.Zstd{}}, nil
	case "bzip2":
		return streams{codec.Bzip2{}}, nil
	case "xz":
		return streams{codec.XZ{}}, nil
	}
	return nil, fmt.Errorf("the codec %.40q is not one of null, deflate, snappy, zstandard, bzip2 and xz", name)
}

type uncompressed struct{}

func (uncompressed) memory([]byte, int64) int64 { return 0 }

func (uncompressed) open(_ []byte, stored *io.LimitedReader) (io.ReadCloser, error) {
	return io.NopCloser(stored), nil
}

// In streams, each block is like a file of the codec.
type streams struct{ codec codec.Codec }

func (s streams) sizedFor(head []byte) codec.Codec {
	if sizedFor := s.codec.Info().SizedFor; sizedFor != nil {
		return sizedFor(head)
	}
	return s.codec
}

func (s streams) memory(head []byte, _ int64) int64 { return s.sizedFor(head).Info().ReaderMemory }

func (s streams) open(head []byte, stored *io.LimitedReader) (io.ReadCloser, error) {
	return s.sizedFor(head).NewReader(stored)
}

// In deflated, each block is raw DEFLATE, with no checksum.
type deflated struct {
	source bufio.Reader
	data   io.ReadCloser
}

func (*deflated) memory([]byte, int64) int64 { return 128 << 10 }

func (d *deflated) open(_ []byte, stored *io.LimitedReader) (io.ReadCloser, error) {
	if d.source.Reset(stored); d.data == nil {
		d.data = flate.NewReader(&d.source)
		return d.data, nil
	}
	return d.data, d.data.(flate.Resetter).Reset(&d.source, nil)
}

// In snappyBlocks, each block is one of Snappy's and then the CRC-32 of its data. It
// cannot be decoded in parts.
type snappyBlocks struct {
	stored, data []byte
	reader       bytes.Reader
}

// snappyMaxRatio is above what the format can reach, which is 64 bytes from 3.
const snappyMaxRatio = 22

var errSnappy = errors.New("the block is damaged: it is not valid snappy data")

// decodedSize returns -1 if head gives an impossible one.
func (*snappyBlocks) decodedSize(head []byte, size int64) int64 {
	decoded, err := snappy.DecodedLen(head)
	if err != nil || int64(decoded)/snappyMaxRatio > size || size < crc32.Size || size > 2*int64(decoded)+64 {
		return -1
	}
	return int64(decoded)
}

// memory allows for data that does not shrink, and for blocks of the usual sizes.
func (s *snappyBlocks) memory(head []byte, size int64) int64 {
	return 2 * max(s.decodedSize(head, size), 1<<20)
}

func (s *snappyBlocks) open(head []byte, stored *io.LimitedReader) (_ io.ReadCloser, err error) {
	decoded := s.decodedSize(head, stored.N)
	if decoded < 0 {
		return nil, errSnappy
	}
	s.stored = slices.Grow(s.stored[:0], int(stored.N))[:stored.N]
	if _, err := io.ReadFull(stored, s.stored); err != nil {
		return nil, frames.Unexpected(err)
	}
	end := len(s.stored) - crc32.Size
	if s.data, err = snappy.Decode(slices.Grow(s.data[:0], int(decoded))[:decoded], s.stored[:end]); err != nil {
		return nil, errSnappy
	}
	if crc32.ChecksumIEEE(s.data) != binary.BigEndian.Uint32(s.stored[end:]) {
		return nil, errors.New("the block is damaged: it does not match its checksum")
	}
	s.reader.Reset(s.data)
	return io.NopCloser(&s.reader), nil
}
