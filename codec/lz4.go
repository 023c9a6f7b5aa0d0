package codec

import (
	"errors"
	"io"
	"sync"

	"github.com/pierrec/lz4/v4"
)

// LZ4 is LZ4 in Hadoop's blocks. It cannot be split, and has no checksum and
// no end mark: changed text, or a cut exactly between blocks, goes unseen.
// [Set.Detect] also finds the standard LZ4 frames, which can only be read.
type LZ4 struct{}

var lz4Decoders, lz4Encoders, lz4FrameDecoders sync.Pool

// Info implements [Codec].
func (LZ4) Info() Info {
	return Info{
		Name: "lz4", Suffix: ".lz4",
		Classes:      []string{"org.apache.hadoop.io.compress.Lz4Codec"},
		ReaderMemory: chunkReaderMemory, WriterMemory: chunkWriterMemory,
	}
}

// NewReader implements [Codec].
func (LZ4) NewReader(r io.Reader) (io.ReadCloser, error) {
	return newReader("lz4", r, &lz4Decoders, func() decoder { return &chunkDecoder{expand: expandLZ4} })
}

func expandLZ4(dst, chunk []byte, limit int) ([]byte, error) {
	const bestRatio = 255
	dst = resized(dst, min(limit, bestRatio*len(chunk)))
	length, err := lz4.UncompressBlock(chunk, dst)
	if err != nil {
		return nil, errors.New("a chunk does not decode, or holds more than the rest of its block or than 4MiB")
	}
	return dst[:length], nil
}

// NewWriter implements [Codec].
func (LZ4) NewWriter(w io.Writer) (io.WriteCloser, error) {
	return newWriter(w, &lz4Encoders, func() (encoder, error) {
		var compressor lz4.Compressor
		return &chunkEncoder{shrink: func(dst, text []byte) ([]byte, error) {
			dst = resized(dst, lz4.CompressBlockBound(len(text)))
			length, err := compressor.CompressBlock(text, dst)
			return dst[:length], err
		}}, nil
	})
}

// lz4Frames is the format of the lz4 command, and its legacy format.
type lz4Frames struct{}

func (lz4Frames) Info() Info {
	return Info{
		Name: "lz4-frames", Suffix: ".lz4",
		Signature: func(head []byte) bool {
			return startsFrame(head, "\x04\x22\x4d\x18") || hasPrefix(head, "\x02\x21\x4c\x18")
		},
		ReaderMemory: 17 << 20, // a legacy block of 8 MiB, stored and decoded
	}
}

func (lz4Frames) NewReader(r io.Reader) (io.ReadCloser, error) {
	return newReader("lz4-frames", r, &lz4FrameDecoders, func() decoder { return framesDecoder{lz4.NewReader(nil)} })
}

func (lz4Frames) NewWriter(io.Writer) (io.WriteCloser, error) {
	return nil, errors.New("lz4-frames can only be read: write lz4 or zstd")
}
