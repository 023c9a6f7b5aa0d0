package codec

import (
	"errors"
	"io"
	"sync"

	"example.com/tuskless/codec/internal/lzma"
)

// XZ is the xz format, with its usual filter, LZMA2. It can only be read. It is
// [Splittable] if it is in blocks, as xz -T writes them.
type XZ struct {
	// Window is the largest dictionary that a reader accepts, if that is more
	// than 8 MiB. [Set.Detect] raises it to that of a file's first block.
	Window int64
}

var xzDecoders sync.Pool

func (x XZ) window() int64 { return max(x.Window, usualWindow) }

// Info implements [Codec].
func (x XZ) Info() Info {
	return Info{
		Name: "xz", Suffix: ".xz",
		Signature:    func(head []byte) bool { return hasPrefix(head, xzMagic) },
		SizedFor:     x.sizedFor,
		ReaderMemory: x.window() + 1<<20,
	}
}

func (x XZ) sizedFor(head []byte) Codec {
	if block, err := parseXZBlock(head[min(len(head), xzHeaderSize):]); err == nil && block.window > x.window() {
		x.Window = block.window
	}
	return x
}

// NewReader implements [Codec].
func (x XZ) NewReader(r io.Reader) (io.ReadCloser, error) {
	return newReader("xz", r, poolFor(x.window(), &xzDecoders), x.newDecoder)
}

func (x XZ) newDecoder() decoder { return &xzDecoder{window: x.window(), lzma2: new(lzma.Reader)} }

// NewWriter implements [Codec]. It always fails.
func (XZ) NewWriter(io.Writer) (io.WriteCloser, error) {
	return nil, errors.New("xz can only be read: write zstd or bzip2")
}
