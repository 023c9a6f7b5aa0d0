package codec

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"runtime"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// Zstd is the Zstandard format. It cannot be split.
type Zstd struct {
	// Level goes from 1, the fastest, to 22, the smallest. Zero means 3.
	// There are four grades, which start at 1, 3, 6 and 10.
	Level int
	// Window is the largest window that a reader accepts, if that is more
	// than 8 MiB. [Set.Detect] raises it to that of a file's first frame.
	Window int64
}

const (
	zstdMagic = "\x28\xb5\x2f\xfd"
	// zstdMaxWindow is that of zstd --long=31.
	zstdMaxWindow = 2 << 30
	// zstdLongWindow is that of zstd --long.
	zstdLongWindow  = 128 << 20
	zstdWriteWindow = 2 << 20
	zstdUsualLevel  = 3
	zstdBestLevel   = 22
)

var (
	zstdDecoders      sync.Pool
	zstdEncoders      [zstd.SpeedBestCompression + 1]sync.Pool // by grade
	zstdPieceEncoders [zstd.SpeedBestCompression + 1]sync.Pool
)

func (z Zstd) window() int64 { return min(max(z.Window, usualWindow), zstdMaxWindow) }

func (z Zstd) grade() zstd.EncoderLevel {
	return zstd.EncoderLevelFromZstd(cmp.Or(z.Level, zstdUsualLevel))
}

// Info implements [Codec].
func (z Zstd) Info() Info {
	tables := [...]int64{
		zstd.SpeedFastest: 1 << 20, zstd.SpeedDefault: 2 << 20,
		zstd.SpeedBetterCompression: 5 << 20, zstd.SpeedBestCompression: 36 << 20,
	}
	return Info{
		Name: "zstd", Suffix: ".zst",
		Classes:      []string{"org.apache.hadoop.io.compress.ZStandardCodec"},
		Signature:    func(head []byte) bool { return startsFrame(head, zstdMagic) },
		SizedFor:     z.sizedFor,
		ReaderMemory: z.window() + 1<<20, WriterMemory: 2*zstdWriteWindow + 1<<20 + tables[z.grade()],
	}
}

func (z Zstd) sizedFor(head []byte) Codec {
	var header zstd.Header
	if frame, _ := skipFrames(head); header.Decode(frame) != nil {
		return z
	}
	window := header.WindowSize
	if header.SingleSegment {
		window = header.FrameContentSize
	}
	if window > uint64(z.window()) {
		z.Window = int64(min(window, zstdMaxWindow))
	}
	return z
}

// skipFrames passes the skippable frames, which zstd and LZ4 share.
func skipFrames(head []byte) (rest []byte, skipped bool) {
	const headerSize = 8
	for len(head) >= headerSize && binary.LittleEndian.Uint32(head)&^0xf == 0x184d2a50 {
		size := headerSize + int64(binary.LittleEndian.Uint32(head[4:]))
		head, skipped = head[min(size, int64(len(head))):], true
	}
	return head, skipped
}

// startsFrame is true also if skippable frames hide what comes after them.
func startsFrame(head []byte, magic string) bool {
	rest, skipped := skipFrames(head)
	return hasPrefix(rest, magic) || skipped && len(rest) < 8
}

// NewReader implements [Codec].
func (z Zstd) NewReader(r io.Reader) (io.ReadCloser, error) {
	if z.window() > zstdLongWindow {
		runtime.GC() // so that this file reuses the memory of the last one's window
	}
	return newReader("zstd", r, poolFor(z.window(), &zstdDecoders), func() decoder { return &zstdDecoder{window: z.window()} })
}

// A zstdDecoder takes all frames as one stream.
type zstdDecoder struct {
	frames *zstd.Decoder
	window int64
}

func (d *zstdDecoder) start(from *feed) (err error) {
	if _, err := from.Peek(1); err != nil {
		return err
	}
	if d.frames != nil {
		return d.frames.Reset(from)
	}
	d.frames, err = zstd.NewReader(from, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(uint64(d.window)))
	return err
}

func (d *zstdDecoder) Read(p []byte) (int, error) {
	n, err := d.frames.Read(p)
	switch {
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		err = errWindow(d.window)
	case errors.Is(err, zstd.ErrMagicMismatch):
		err = errJunk
	}
	return n, err
}

// NewWriter implements [Codec].
func (z Zstd) NewWriter(w io.Writer) (io.WriteCloser, error) {
	if _, err := chooseLevel(z.Level, zstdUsualLevel, zstdBestLevel); err != nil {
		return nil, err
	}
	return newWriter(w, &zstdEncoders[z.grade()], func() (encoder, error) { return z.newEncoder(zstd.WithWindowSize(zstdWriteWindow)) })
}

func (z Zstd) newEncoder(options ...zstd.EOption) (*zstd.Encoder, error) {
	return zstd.NewWriter(nil, append(options, zstd.WithEncoderLevel(z.grade()), zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))...)
}

// zstdPiecesHeader starts a frame of unknown size, with a checksum and a window of 1 MiB.
const zstdPiecesHeader = zstdMagic + "\x04\x50"

// pieces makes pieces that join into one frame, since some programs silently stop after a file's
// first. The encoder starts no block with the offsets of the last, so its blocks fit into any frame.
func (z Zstd) pieces() (func(*piece) error, error) {
	_, err := chooseLevel(z.Level, zstdUsualLevel, zstdBestLevel)
	return func(p *piece) (err error) {
		encoder, ok := zstdPieceEncoders[z.grade()].Get().(*zstd.Encoder)
		if !ok {
			if encoder, err = z.newEncoder(zstd.WithWindowSize(1<<20), zstd.WithEncoderCRC(false)); err != nil {
				return err
			}
		}
		defer zstdPieceEncoders[z.grade()].Put(encoder)
		p.compressed.Grow(encoder.MaxEncodedSize(len(p.text)))
		frame := encoder.EncodeAll(p.text, p.compressed.AvailableBuffer())
		var header zstd.Header
		if err := header.Decode(frame); err != nil {
			return err
		}
		blocks := frame[header.HeaderSize:]
		if !p.last {
			lastZstdBlock(blocks)[0] &^= zstdIsLast
		}
		p.compressed.Write(blocks)
		return nil
	}, err
}

const zstdIsLast = 1

// lastZstdBlock follows the blocks' headers, which RFC 8878 sets out.
func lastZstdBlock(blocks []byte) []byte {
	const headerSize, oneByteRepeated = 3, 1
	for blocks[0]&zstdIsLast == 0 {
		size := int(binary.LittleEndian.Uint32(blocks) % (1 << 24) >> 3)
		if blocks[0]>>1&3 == oneByteRepeated {
			size = 1
		}
		blocks = blocks[headerSize+size:]
	}
	return blocks
}
