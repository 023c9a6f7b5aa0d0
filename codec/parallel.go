package codec

import (
	"bytes"
	"encoding/binary"
	"hash/adler32"
	"hash/crc32"
	"io"
	"io/fs"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/flate"
)

// NewParallelWriter is like c.NewWriter, but runs the slow codecs, [Gzip],
// [Deflate], [Zstd] and [Bzip2], on up to the given number of threads. Each takes the
// codec's WriterMemory and up to 2 MiB more. The bytes depend neither on the
// threads nor on the sizes of the writes.
func NewParallelWriter(c Codec, w io.Writer, threads int) (io.WriteCloser, error) {
	writer := &pieceWriter{to: w, threads: max(threads, 1)}
	var err error
	switch c := c.(type) {
	case Gzip:
		sum := crc32.NewIEEE()
		writer.header, writer.sum = gzipMagic+"\x00\x00\x00\x00\x00\x00\xff", sum
		writer.trailer = func(size int64) []byte { return gzipTrailer(sum.Sum32(), size) }
		writer.compress, err = deflatePieces(c.Level)
	case Deflate:
		sum := adler32.New()
		writer.header, writer.sum = "\x78\x9c", sum
		writer.trailer = func(int64) []byte { return sum.Sum(nil) }
		writer.compress, err = deflatePieces(c.Level)
	case Zstd:
		sum := xxhash.New()
		writer.header, writer.sum = zstdPiecesHeader, sum
		writer.trailer = func(int64) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(sum.Sum64())) }
		writer.compress, err = c.pieces()
	case Bzip2:
		writer.sum, writer.trailer = io.Discard, func(int64) []byte { return nil }
		writer.compress = func(p *piece) error { return compressAlone(c, p) }
		err = compressAlone(c, new(piece)) // refuses a bad level now
	default:
		return c.NewWriter(w)
	}
	if err != nil {
		return nil, err
	}
	writer.filling = newPiece()
	return writer, nil
}

// pieceSize fits in one block of bzip2, and in the window of zstdPiecesHeader.
const pieceSize = 896_000

var (
	sparePieces   sync.Pool
	pieceDeflates [flate.BestCompression + 1]sync.Pool // by level
)

// A piece is text that is compressed without regard to the text before it.
type piece struct {
	text       []byte
	last       bool
	compressed bytes.Buffer
	done       chan error
}

func newPiece() *piece {
	p, ok := sparePieces.Get().(*piece)
	if !ok {
		return &piece{text: make([]byte, 0, pieceSize), done: make(chan error, 1)}
	}
	p.text, p.last = p.text[:0], false
	p.compressed.Reset()
	return p
}

// deflatePieces makes pieces that join into one stream, since many programs
// silently stop after a file's first gzip member or zlib stream.
func deflatePieces(level int) (func(*piece) error, error) {
	level, err := deflateLevel(level)
	return func(p *piece) (err error) {
		deflater, ok := pieceDeflates[level].Get().(*flate.Writer)
		if !ok {
			if deflater, err = flate.NewWriter(nil, level); err != nil {
				return err
			}
		}
		defer pieceDeflates[level].Put(deflater)
		deflater.Reset(&p.compressed)
		if _, err := deflater.Write(p.text); err != nil {
			return err
		}
		if p.last {
			return deflater.Close()
		}
		return deflater.Flush() // ends at a whole byte
	}, err
}

// compressAlone makes a piece a stream of its own.
func compressAlone(c Codec, p *piece) error {
	stream, err := c.NewWriter(&p.compressed)
	if err != nil {
		return err
	}
	if _, err := stream.Write(p.text); err != nil {
		_ = stream.Close()
		return err
	}
	return stream.Close()
}

// A pieceWriter compresses pieces side by side, and writes them in order.
type pieceWriter struct {
	to       io.Writer
	threads  int
	compress func(*piece) error
	header   string
	sum      io.Writer // sees all the text, for the trailer
	trailer  func(size int64) []byte

	filling *piece // nil after Close
	running []*piece
	size    int64
	err     error
}

func (w *pieceWriter) Write(text []byte) (n int, err error) {
	if w.filling == nil {
		return 0, fs.ErrClosed
	}
	for n < len(text) && w.err == nil {
		if len(w.filling.text) == pieceSize {
			w.launch()
			w.await(w.threads - 1)
			w.filling = newPiece()
		}
		part := text[n:min(len(text), n+pieceSize-len(w.filling.text))]
		w.filling.text = append(w.filling.text, part...)
		n += len(part)
	}
	return n, w.err
}

func (w *pieceWriter) launch() {
	p := w.filling
	if w.size == 0 {
		p.compressed.WriteString(w.header)
	}
	go func() { p.done <- w.compress(p) }()
	_, _ = w.sum.Write(p.text)
	w.size += int64(len(p.text))
	w.running, w.filling = append(w.running, p), nil
}

// await writes the oldest pieces until only so many are left running.
func (w *pieceWriter) await(left int) {
	for ; len(w.running) > left; w.running = w.running[1:] {
		p := w.running[0]
		if err := <-p.done; w.err == nil {
			w.err = err
		}
		if p.last {
			p.compressed.Write(w.trailer(w.size))
		}
		if w.err == nil {
			_, w.err = p.compressed.WriteTo(w.to)
		}
		sparePieces.Put(p)
	}
}

func (w *pieceWriter) Close() error {
	if w.filling == nil {
		return nil
	}
	w.filling.last = true
	w.launch()
	w.await(0)
	return w.err
}
