package inputtest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"example.com/tuskless/codec"
)

// inBlocks stores the sample in blocks that are far smaller than a real codec's, so
// that cuts fall all over the text.
func (t *tester[K, V]) inBlocks() error {
	sizes := []int64{1, 7}
	if !t.small() {
		sizes = []int64{t.largest/50 + 1}
	}
	for _, size := range sizes {
		sample := Sample{Files: map[string]string{}, Env: t.sample.Env}
		sample.Env.Codecs = append(codec.Set{blockCodec{size}}, sample.Env.Codecs...)
		for name, data := range t.sample.Files {
			sample.Files[name] = blockSignature + data
		}
		packed, err := newTester(t.format, sample)
		if err != nil {
			return err
		}
		if !packed.hasValues(t.want) {
			return nil // the format does not decompress
		}
		if err := errors.Join(packed.atSizes(packed.fewSizes()), packed.singleCuts()); err != nil {
			return fmt.Errorf("of %d bytes: %w", size, err)
		}
	}
	return nil
}

// hasValues reads files that may be garbage to the format.
func (t *tester[K, V]) hasValues(want []found) bool {
	defer func() { _ = recover() }()
	return t.sequential() == nil && slices.EqualFunc(t.want, want, func(a, b found) bool { return a.Value == b.Value })
}

const (
	blockSignature = "\x7f\xb1blocks"
	firstBlock     = int64(len(blockSignature))
)

// A blockCodec's files are a signature and then the text as it is, in blocks of one size.
type blockCodec struct{ size int64 }

func (blockCodec) Info() codec.Info {
	return codec.Info{Name: "blocks", Suffix: ".blocks", Signature: blockCodec{}.CanSplit}
}

func (blockCodec) CanSplit(head []byte) bool { return bytes.HasPrefix(head, []byte(blockSignature)) }

func (blockCodec) NewReader(r io.Reader) (io.ReadCloser, error) {
	_, err := io.CopyN(io.Discard, r, firstBlock)
	return io.NopCloser(r), err
}

func (blockCodec) NewWriter(io.Writer) (io.WriteCloser, error) { return nil, errors.ErrUnsupported }

func (c blockCodec) Blocks(file io.ReaderAt, size, from int64) (codec.BlockReader, error) {
	skipped := (max(from-firstBlock, 0) + c.size - 1) / c.size
	return &blockReader{file: file, size: c.size, next: firstBlock + skipped*c.size, end: size}, nil
}

type blockReader struct {
	io.Reader       // the current block
	file            io.ReaderAt
	size, next, end int64
}

func (r *blockReader) Next(limit int64) (codec.Block, error) {
	start := r.next
	if start >= min(limit, r.end) {
		return codec.Block{}, io.EOF
	}
	r.next = min(start+r.size, r.end)
	r.Reader = io.NewSectionReader(r.file, start, r.next-start)
	return codec.Block{Offset: start, Key: start - firstBlock}, nil
}

func (*blockReader) Close() error { return nil }
