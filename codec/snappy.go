package codec

import (
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/snappy"
)

// Snappy is Snappy in Hadoop's blocks. It cannot be split, and has no checksum
// and no end mark: changed text, or a cut exactly between blocks, goes unseen.
// [Set.Detect] also finds the standard Snappy frames, which can only be read.
type Snappy struct{}

var snappyDecoders, snappyEncoders, snappyFrameDecoders sync.Pool

// Info implements [Codec].
func (Snappy) Info() Info {
	return Info{
		Name: "snappy", Suffix: ".snappy",
		Classes:      []string{"org.apache.hadoop.io.compress.SnappyCodec"},
		ReaderMemory: chunkReaderMemory, WriterMemory: chunkWriterMemory,
	}
}

// NewReader implements [Codec].
func (Snappy) NewReader(r io.Reader) (io.ReadCloser, error) {
	return newReader("snappy", r, &snappyDecoders, func() decoder { return &chunkDecoder{expand: expandSnappy} })
}

func expandSnappy(dst, chunk []byte, limit int) ([]byte, error) {
	length, err := snappy.DecodedLen(chunk)
	switch {
	case err != nil:
		return nil, err
	case length > limit:
		return nil, errChunkTooLong
	}
	return snappy.Decode(resized(dst, length), chunk)
}

// NewWriter implements [Codec].
func (Snappy) NewWriter(w io.Writer) (io.WriteCloser, error) {
	return newWriter(w, &snappyEncoders, func() (encoder, error) { return &chunkEncoder{shrink: shrinkSnappy}, nil })
}

func shrinkSnappy(dst, text []byte) ([]byte, error) {
	return s2.EncodeSnappy(resized(dst, s2.MaxEncodedLen(len(text))), text), nil
}

// snappyFrames is Snappy's own stream format.
type snappyFrames struct{}

func (snappyFrames) Info() Info {
	return Info{
		Name: "snappy-frames", Suffix: ".sz",
		Signature:    func(head []byte) bool { return hasPrefix(head, "\xff\x06\x00\x00sNaPpY") },
		ReaderMemory: 256 << 10,
	}
}

func (snappyFrames) NewReader(r io.Reader) (io.ReadCloser, error) {
	return newReader("snappy-frames", r, &snappyFrameDecoders, func() decoder { return framesDecoder{snappy.NewReader(nil)} })
}

func (snappyFrames) NewWriter(io.Writer) (io.WriteCloser, error) {
	return nil, errors.New("snappy-frames can only be read: write snappy or zstd")
}
