package codec_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/snappy"

	"example.com/tuskless/codec"
	"example.com/tuskless/internal/testkit/short"
)

var streamCodecs = []codec.Codec{codec.Gzip{}, codec.Deflate{}, codec.Zstd{}, codec.Snappy{}, codec.LZ4{}}

// skippableFrame may stand between the frames of zstd and of LZ4.
var skippableFrame = []byte("\x5a\x2a\x4d\x18\x03\x00\x00\x00abc")

func detectCodec(t testing.TB, path string, data []byte) codec.Codec {
	t.Helper()
	found, err := codec.Set{}.Detect(path, data[:min(len(data), codec.HeadSize)])
	if found == nil {
		t.Fatalf("%s has no codec: %v", path, err)
	}
	return found
}

func wantStream(t *testing.T, path string, data, want []byte) {
	t.Helper()
	got, err := decompress(detectCodec(t, path, data), iotest.HalfReader(iotest.DataErrReader(bytes.NewReader(data))))
	if err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s: got %d bytes of %d, %v", path, len(got), len(want), err)
	}
}

// mixedText has stretches that compress and stretches that do not.
func mixedText(random *rand.Rand, size int) []byte {
	text := make([]byte, 0, size)
	for len(text) < size {
		text = binary.LittleEndian.AppendUint64(text, random.Uint64())
		if len(text)/300_000%2 == 1 {
			text = append(text, "the same words again and again\n"...)
		}
	}
	return text[:size]
}

func writeInBits(t *testing.T, random *rand.Rand, text []byte, open func(io.Writer) (io.WriteCloser, error)) []byte {
	t.Helper()
	var out bytes.Buffer
	w, err := open(&out)
	for err == nil && len(text) > 0 {
		n := min(len(text), random.IntN(1<<random.IntN(21)))
		_, err = w.Write(text[:n])
		text = text[n:]
	}
	if err != nil || w.Close() != nil {
		t.Fatal("cannot compress:", err)
	}
	return out.Bytes()
}

func TestHadoopsStreams(t *testing.T) {
	for _, suffix := range []string{".gz", ".deflate", ".snappy", ".lz4"} {
		joined, empty := fixture(t, "concat"+suffix), fixture(t, "empty"+suffix)
		wantStream(t, suffix, empty, nil)
		wantStream(t, suffix, slices.Concat(empty, joined, empty, joined), bytes.Repeat(fixture(t, "small.txt"), 2))
	}
	wantStream(t, ".gz", fixture(t, "small.gz"), fixture(t, "small.txt"))
	for _, name := range []string{"big-onewrite.snappy", "big-onewrite.lz4"} {
		data := fixture(t, name)
		text, err := decompress(detectCodec(t, name, data), bytes.NewReader(data))
		if err != nil || fmt.Sprintf("%x", sha256.Sum256(text)) != "3e5f83517973aab6858027f7e7581024761bf5f627f3046924f6c56c67e6e3ae" {
			t.Errorf("%s: got %d bytes, %v", name, len(text), err)
		}
	}
}

func TestWritingHadoopsBlocks(t *testing.T) {
	for c, want := range map[codec.Codec]string{codec.Snappy{}: "0000000300000005030868690a", codec.LZ4{}: "00000003000000043068690a"} {
		if got := fmt.Sprintf("%x %x", compress(c, []byte("hi\n")), compress(c, nil)); got != want+" 00000000" {
			t.Errorf("%T: got %s", c, got)
		}
		for rest := compress(c, mixedText(rand.New(rand.NewPCG(1, 1)), 600_000)); len(rest) > 0; {
			text, chunk := binary.BigEndian.Uint32(rest), binary.BigEndian.Uint32(rest[4:])
			if text == 0 || max(text, chunk) > 256<<10 {
				t.Fatalf("%T: Hadoop cannot read %d bytes in a chunk of %d", c, text, chunk)
			}
			rest = rest[8+chunk:]
		}
	}
}

// toolStreams holds the same text in every format, by file name.
func toolStreams(t testing.TB) (streams map[string][]byte, text []byte) {
	streams, text = map[string][]byte{}, fixture(t, "tools/plain.txt")
	for _, name := range []string{"19.zst", "sized.zst", "blocks.xz", "sha256.xz", "unchecked.xz", "frame.lz4", "legacy.lz4"} {
		streams[name] = fixture(t, "tools/"+name)
	}
	for _, c := range streamCodecs {
		streams["own"+c.Info().Suffix] = compress(c, text)
	}
	streams["fields.gz"] = withEveryField(streams["own.gz"], "name")
	var framed bytes.Buffer
	framer := snappy.NewBufferedWriter(&framed)
	if _, err := framer.Write(text); err != nil || framer.Close() != nil {
		t.Fatal("cannot compress:", err)
	}
	streams["frame.snappy"] = framed.Bytes()
	return streams, text
}

func TestJoinedStreams(t *testing.T) {
	streams, text := toolStreams(t)
	twice := bytes.Repeat(text, 2)
	for name, data := range streams {
		wantStream(t, name, bytes.Repeat(data, 2), twice)
	}
	wantStream(t, "padded", slices.Concat(streams["blocks.xz"], make([]byte, 8), streams["sha256.xz"], make([]byte, 4)), twice)
	longFrame := slices.Concat([]byte("\x50\x2a\x4d\x18\x00\x04\x00\x00"), make([]byte, 1024))
	for _, name := range []string{"19.zst", "frame.lz4"} {
		wantStream(t, "bare", slices.Concat(skippableFrame, streams[name], skippableFrame, streams[name], skippableFrame), twice)
		wantStream(t, name, slices.Concat(longFrame, streams[name]), text)
	}
}

func TestDamagedStreams(t *testing.T) {
	short.Skip(t)
	streams, text := toolStreams(t)
	for name, one := range streams {
		c, two := detectCodec(t, name, one), bytes.Repeat(one, 2)
		// These have no end mark, so a cut just after their header is a whole stream.
		header := map[string]int{"legacy.lz4": 4, "frame.snappy": 10}[name]
		damaged := [][]byte{slices.Concat(one, []byte{1}), slices.Concat(one, []byte("a long run of junk")), slices.Concat(one, skippableFrame[:10])}
		for length := 1; length < len(two); length++ {
			if at := length % len(one); at != 0 && at != header && (length < len(one) || at < 40) {
				damaged = append(damaged, two[:length])
			}
		}
		for _, data := range damaged {
			_, err := decompress(c, bytes.NewReader(data))
			if damage, ok := errors.AsType[*codec.Error](err); !ok || damage.Offset > int64(len(data)) || errors.Is(err, io.EOF) {
				t.Errorf("%s, %d of %d bytes: got %v", name, len(data), len(one), err)
			}
		}
		for length := range len(one) + 1 {
			_, err := decompress(c, io.MultiReader(bytes.NewReader(one[:length]), iotest.ErrReader(iotest.ErrTimeout)))
			if _, isDamage := errors.AsType[*codec.Error](err); isDamage || !errors.Is(err, iotest.ErrTimeout) {
				t.Errorf("%s, a failed read after %d bytes: got %v", name, length, err)
			}
		}
		if !slices.Contains([]string{"own.snappy", "own.lz4", "legacy.lz4", "unchecked.xz"}, name) { // no checksum
			for i := range one {
				flipped := slices.Clone(one)
				flipped[i] ^= 1
				if got, err := decompress(c, bytes.NewReader(flipped)); err == nil && !bytes.Equal(got, text) {
					t.Errorf("%s: a flipped bit at %d passes", name, i)
				}
			}
		}
		wantStream(t, name, one, text) // the pool is none the worse
	}
}

func TestLargeWindows(t *testing.T) {
	streams, text := toolStreams(t)
	for name, c := range map[string]struct {
		usual  string
		window int64
	}{"long.zst": {"19.zst", 128 << 20}, "9.xz": {"blocks.xz", 64 << 20}} {
		large, usual := fixture(t, "tools/"+name), streams[c.usual]
		if need := detectCodec(t, name, large).Info().ReaderMemory; need < c.window || need > 130<<20 {
			t.Errorf("%s needs %d bytes", name, need)
		}
		wantStream(t, name, slices.Concat(large, usual), bytes.Repeat(text, 2))
		_, err := decompress(detectCodec(t, name, usual), bytes.NewReader(slices.Concat(usual, large)))
		if err == nil || !strings.Contains(err.Error(), "window of more than the 8MiB") {
			t.Errorf("%s after %s: got %v", name, c.usual, err)
		}
	}
}

func TestUnreadableFilesAreRefusedByName(t *testing.T) {
	for _, c := range []struct{ path, data, want string }{
		{"a", "\x89LZO\x00\r\n\x1a\n", "LZO"},
		{"a.lzo_deflate", "\x00\x00\x00\x03", "LZO"},
		{"a.BR", "\x0b\x01\x80hi\n\x03", "Brotli"},
		{"a.snappy", "plain text in truth", "Hadoop's block format"},
		{"a.lz4", "plain text in truth", "Hadoop's block format"},
		{"a.snappy", "\x7f\x00\x00\x00\x00\x00\x00\x05\xff\xff\xff\xff\x07", "more than 4MiB"},
		{"a.deflate", "\x78", "cut short"},
		{"a.deflate", "plain text in truth", "offset 0: it does not start as"},
		{"a.deflate", "\x78\xbb\x00\x00\x00\x02", "dictionary"},
		{"a.zst", "text", "lacks its signature"},
		{"a", string(fixture(t, "tools/x86.xz")), "other than LZMA2"},
	} {
		found, err := codec.Set{}.Detect(c.path, []byte(c.data))
		if found != nil {
			_, err = decompress(found, strings.NewReader(c.data))
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.path, err, c.want)
		}
	}
	if found, err := (codec.Set{}).Detect("example.com.br", []byte("a" + strings.Repeat("ã", 300))[:codec.HeadSize]); found != nil || err != nil {
		t.Errorf("text: got %v, %v", found, err)
	}
}

func TestStreamRoundTrips(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, c := range streamCodecs {
		for _, size := range []int{0, 1, 128 << 10, 192 << 10, 192<<10 + 1, 700_000} {
			text := mixedText(random, size)
			data := writeInBits(t, random, text, c.NewWriter)
			if !bytes.Equal(data, compress(c, text)) {
				t.Errorf("%T, %d bytes: the sizes of the writes matter", c, size)
			}
			wantStream(t, c.Info().Suffix, data, text)
		}
	}
}

func TestParallelWriter(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	// These readers stop at the end of the first stream.
	oneStream := map[codec.Codec]func(io.Reader) (io.Reader, error){
		codec.Deflate{}: func(r io.Reader) (io.Reader, error) { return zlib.NewReader(r) },
		codec.Gzip{}: func(r io.Reader) (io.Reader, error) {
			member, err := gzip.NewReader(r)
			if err == nil {
				member.Multistream(false)
			}
			return member, err
		},
		codec.Zstd{}:  func(r io.Reader) (io.Reader, error) { return codec.Zstd{}.NewReader(r) },
		codec.Bzip2{}: func(r io.Reader) (io.Reader, error) { return codec.Bzip2{}.NewReader(r) },
	}
	for c, open := range oneStream {
		for _, size := range []int{0, 896_000, 1_800_000} {
			text := mixedText(random, size)
			if c == (codec.Bzip2{}) && size > 0 { // runs are quick to compress
				text = append(make([]byte, size-100), text[:100]...)
			}
			write := func(threads int) []byte {
				return writeInBits(t, random, text, func(w io.Writer) (io.WriteCloser, error) { return codec.NewParallelWriter(c, w, threads) })
			}
			data := write(1)
			if !bytes.Equal(data, write(3)) {
				t.Errorf("%T, %d bytes: threads matter", c, size)
			}
			reader, err := open(bytes.NewReader(data))
			if err != nil {
				t.Fatal(err)
			}
			if got, err := io.ReadAll(reader); err != nil || !bytes.Equal(got, text) {
				t.Errorf("%T: got %d bytes of %d, %v", c, len(got), size, err)
			}
		}
	}
}

// A frame starts with 1, 4 and 8 as its recent offsets, and a later piece must not count on those.
func TestZstdPiecesFitIntoOneFrame(t *testing.T) {
	var text []byte
	for _, period := range []string{"other offsets, ", "a", "wxyz", "12345678", "ab"} {
		text = append(text, bytes.Repeat([]byte(period), 896_000)[:896_000-20]...)
		text = append(text, "ends: abcde, abcde. "...)
	}
	for _, level := range []int{1, 3, 6, 10} {
		data := writeInBits(t, rand.New(rand.NewPCG(1, 1)), text, func(w io.Writer) (io.WriteCloser, error) {
			return codec.NewParallelWriter(codec.Zstd{Level: level}, w, 2)
		})
		if frames := bytes.Count(data, data[:4]); frames != 1 {
			t.Errorf("level %d: %d frames", level, frames)
		}
		wantStream(t, ".zst", data, text)
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	_, broken := io.Pipe()
	broken.Close()
	for _, c := range append([]codec.Codec{codec.Bzip2{}}, streamCodecs...) {
		serial, serialErr := c.NewWriter(broken)
		parallel, err := codec.NewParallelWriter(c, broken, 2)
		if err := errors.Join(serialErr, err); err != nil {
			t.Fatal(err)
		}
		for _, w := range []io.WriteCloser{serial, parallel} {
			_, _ = w.Write(make([]byte, 1<<20))
			if err := w.Close(); !errors.Is(err, io.ErrClosedPipe) {
				t.Errorf("%T: got %v", c, err)
			}
		}
	}
}

// A dropped connection often gives an error that wraps io.EOF.
func TestAWrappedEOFIsNeitherAnEndNorDamage(t *testing.T) {
	dropped := fmt.Errorf("the connection was dropped: %w", io.EOF)
	streams, text := toolStreams(t)
	streams["own.bz2"] = compress(codec.Bzip2{}, text)
	for name, data := range streams {
		for _, length := range []int{0, len(data) / 2, len(data)} {
			_, err := decompress(detectCodec(t, name, data), io.MultiReader(bytes.NewReader(data[:length]), iotest.ErrReader(dropped)))
			if !errors.Is(err, dropped) {
				t.Errorf("%s, after %d of %d bytes: got %v", name, length, len(data), err)
			}
		}
	}
}

func fuzzStreams(f *testing.F, seeds ...string) {
	streams, _ := toolStreams(f)
	var codecs []codec.Codec
	for _, name := range seeds {
		f.Add(streams[name])
		codecs = append(codecs, detectCodec(f, name, streams[name]))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = codec.Set{}.Detect("a.br", data)
		for _, c := range codecs {
			reader, err := c.NewReader(bytes.NewReader(data))
			if err == nil {
				_, err = io.Copy(io.Discard, io.LimitReader(reader, 16<<20))
				reader.Close()
			}
			if _, isDamage := errors.AsType[*codec.Error](err); err != nil && !isDamage {
				t.Errorf("%T: got %v", c, err)
			}
		}
	})
}

func FuzzHadoopBlocks(f *testing.F) { fuzzStreams(f, "own.snappy", "own.lz4") }

func FuzzXZ(f *testing.F) { fuzzStreams(f, "blocks.xz", "unchecked.xz") }

func FuzzFrames(f *testing.F) {
	fuzzStreams(f, "sized.zst", "frame.lz4", "frame.snappy", "own.deflate", "fields.gz")
}

// A SequenceFile opens a stream for each record.
func BenchmarkShortStream(b *testing.B) {
	text := bytes.Repeat([]byte("some text\n"), 10)
	for _, c := range streamCodecs {
		b.Run("write/"+c.Info().Name, func(b *testing.B) {
			for b.Loop() {
				compress(c, text)
			}
		})
		b.Run("read/"+c.Info().Name, func(b *testing.B) {
			for data := compress(c, text); b.Loop(); {
				if _, err := decompress(c, bytes.NewReader(data)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
