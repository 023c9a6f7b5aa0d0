package codec

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"

	"example.com/tuskless/codec/internal/inflate"
)

// Gzip is the gzip format. It is [Splittable] only as BGZF, the row of small
// members that bgzip writes.
type Gzip struct {
	// Level goes from 1, the fastest, to 9, the smallest. Zero means 6.
	Level int
}

var (
	gzipDecoders sync.Pool
	gzipEncoders [gzip.BestCompression + 1]sync.Pool // by level

	errGzipHeader = errors.New("a member's header is invalid")
)

// Info implements [Codec].
func (Gzip) Info() Info {
	return Info{
		Name: "gzip", Suffix: ".gz",
		Classes:      []string{"org.apache.hadoop.io.compress.GzipCodec"},
		Signature:    func(head []byte) bool { return hasPrefix(head, gzipMagic) },
		ReaderMemory: 192 << 10, WriterMemory: 1536 << 10,
	}
}

// gzipMagic is the format's two identifying bytes and its only method, deflate.
const gzipMagic = "\x1f\x8b\x08"

// NewReader implements [Codec].
func (Gzip) NewReader(r io.Reader) (io.ReadCloser, error) {
	return newReader("gzip", r, &gzipDecoders, newGzipDecoder)
}

// A gzipDecoder takes each member as a stream. The format is set out in RFC 1952.
type gzipDecoder struct {
	from    *feed
	isBlock bool   // of BGZF
	crc     uint32 // of the header so far, and then of the text
	size    int64
	text    inflate.Reader
}

func newGzipDecoder() decoder { return new(gzipDecoder) }

func (d *gzipDecoder) start(from *feed) error {
	if !from.mayStartWith(gzipMagic) {
		return errJunk
	}
	d.from, d.isBlock, d.crc = from, startsBGZF(from), 0
	if err := d.skipHeader(); err != nil {
		return err
	}
	d.crc, d.size = 0, 0
	d.text.Reset(from.Reader)
	return nil
}

func (d *gzipDecoder) skipHeader() error {
	const fixedSize, hasCRC, hasExtra, hasName, hasComment, reserved = 10, 0x02, 0x04, 0x08, 0x10, 0xe0
	field, err := d.headerField(fixedSize)
	if err != nil {
		return err
	}
	flags := field[len(gzipMagic)]
	if flags&reserved != 0 {
		return errGzipHeader
	}
	if flags&hasExtra != 0 {
		if field, err = d.headerField(2); err != nil {
			return err
		}
		if _, err = d.headerField(int(binary.LittleEndian.Uint16(field))); err != nil {
			return err
		}
	}
	for _, flag := range [...]byte{hasName, hasComment} {
		for more := flags&flag != 0; more; more = field[0] != 0 {
			if field, err = d.headerField(1); err != nil {
				return err
			}
		}
	}
	if flags&hasCRC != 0 {
		return d.from.expect([]byte{byte(d.crc), byte(d.crc >> 8)}, errGzipHeader)
	}
	return nil
}

func (d *gzipDecoder) headerField(size int) ([]byte, error) {
	field, err := d.from.take(size)
	d.crc = crc32.Update(d.crc, crc32.IEEETable, field)
	return field, err
}

func (d *gzipDecoder) Read(p []byte) (int, error) {
	n, err := d.text.Read(p)
	d.crc = crc32.Update(d.crc, crc32.IEEETable, p[:n])
	d.size += int64(n)
	if err != io.EOF {
		return n, err
	}
	if err := d.from.expect(gzipTrailer(d.crc, d.size), errChecksum); err != nil {
		return n, err
	}
	if err := d.from.skipPadding(); err != nil {
		return n, err
	}
	if d.isBlock && d.size > 0 && d.from.atEnd() {
		return n, errNoLastBlock
	}
	return n, io.EOF
}

func gzipTrailer(crc uint32, size int64) []byte {
	return binary.LittleEndian.AppendUint64(make([]byte, 0, 8), uint64(size)<<32|uint64(crc))
}

// NewWriter implements [Codec].
func (g Gzip) NewWriter(w io.Writer) (io.WriteCloser, error) {
	level, err := deflateLevel(g.Level)
	if err != nil {
		return nil, err
	}
	return newWriter(w, &gzipEncoders[level], func() (encoder, error) { return gzip.NewWriterLevel(nil, level) })
}
