package codec

import (
	"encoding/binary"
	"errors"
	"hash"
	"hash/adler32"
	"io"
	"sync"

	"github.com/klauspost/compress/zlib"

	"example.com/tuskless/codec/internal/inflate"
)

// Deflate is the zlib format, which is Hadoop's default. It cannot be split.
type Deflate struct {
	// Level goes from 1, the fastest, to 9, the smallest. Zero means 6.
	Level int
}

var (
	zlibDecoders sync.Pool
	zlibEncoders [zlib.BestCompression + 1]sync.Pool // by level
)

// Info implements [Codec].
func (Deflate) Info() Info {
	return Info{
		Name: "deflate", Suffix: ".deflate",
		Classes:      []string{"org.apache.hadoop.io.compress.DefaultCodec", "org.apache.hadoop.io.compress.DeflateCodec"},
		ReaderMemory: 192 << 10, WriterMemory: 1536 << 10,
	}
}

// NewReader implements [Codec].
func (Deflate) NewReader(r io.Reader) (io.ReadCloser, error) {
	return newReader("deflate", r, &zlibDecoders, func() decoder { return &zlibDecoder{sum: adler32.New()} })
}

// A zlibDecoder reads the format that is set out in RFC 1950.
type zlibDecoder struct {
	from *feed
	sum  hash.Hash32
	text inflate.Reader
}

// isZlib checks the method, which is deflate with a window of up to 32 KiB, and the header's sum.
func isZlib(header []byte) bool {
	return header[0]&0x8f == 8 && binary.BigEndian.Uint16(header)%31 == 0
}

func (d *zlibDecoder) start(from *feed) error {
	if head, _ := from.Peek(2); len(head) == 2 && !isZlib(head) {
		return errJunk
	}
	header, err := from.take(2)
	if err != nil {
		return err
	}
	if header[1]&0x20 != 0 {
		return errors.New("it needs the dictionary that it was compressed with")
	}
	d.from = from
	d.sum.Reset()
	d.text.Reset(from.Reader)
	return nil
}

func (d *zlibDecoder) Read(p []byte) (int, error) {
	n, err := d.text.Read(p)
	d.sum.Write(p[:n])
	if err != io.EOF {
		return n, err
	}
	if err := d.from.expect(binary.BigEndian.AppendUint32(make([]byte, 0, 4), d.sum.Sum32()), errChecksum); err != nil {
		return n, err
	}
	return n, io.EOF
}

// NewWriter implements [Codec].
func (d Deflate) NewWriter(w io.Writer) (io.WriteCloser, error) {
	level, err := deflateLevel(d.Level)
	if err != nil {
		return nil, err
	}
	return newWriter(w, &zlibEncoders[level], func() (encoder, error) { return zlib.NewWriterLevel(nil, level) })
}

func deflateLevel(level int) (int, error) { return chooseLevel(level, 6, zlib.BestCompression) }
