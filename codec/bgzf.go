package codec

import (
	"bytes"
	"cmp"
	"errors"
	"io"
)

const (
	// A BGZF header is bgzfMagic, six bytes of any value, and bgzfExtra.
	bgzfMagic    = gzipMagic + "\x04"
	bgzfExtra    = "\x06\x00BC\x02\x00"
	bgzfHeadSize = 16
	// bgzfMaxSize bounds a stored block, and so also the bytes in a row that
	// deflate can copy from a file of BGZF data inside another.
	bgzfMaxSize = 64 << 10
	// bgzfKeyShift leaves room between keys: deflate shrinks at most 1032-fold.
	bgzfKeyShift = 11
)

var errNoLastBlock = errors.New("it is cut short: it lacks the empty block that ends a BGZF file")

func isBGZF(head []byte) bool {
	return len(head) >= bgzfHeadSize && string(head[:len(bgzfMagic)]) == bgzfMagic &&
		string(head[bgzfHeadSize-len(bgzfExtra):bgzfHeadSize]) == bgzfExtra
}

func startsBGZF(from *feed) bool {
	head, _ := from.Peek(bgzfHeadSize)
	return isBGZF(head)
}

// CanSplit implements [Splittable].
func (Gzip) CanSplit(head []byte) bool { return isBGZF(head) }

// Blocks implements [Splittable]. A plain gzip member counts as part of the
// block before it.
func (Gzip) Blocks(file io.ReaderAt, size, from int64) (BlockReader, error) {
	members := idleReader("gzip", &gzipDecoders, newGzipDecoder)
	members.endsBefore = startsBGZF
	blocks := &bgzfBlocks{members: members, file: file, size: size, from: from, searching: from > 0}
	blocks.seek(0)
	return blocks, nil
}

// In a bgzfBlocks, members is at io.EOF between blocks.
type bgzfBlocks struct {
	members   *reader
	file      io.ReaderAt
	size      int64
	from      int64 // where the search for the first block goes on
	searching bool
}

func (b *bgzfBlocks) seek(offset int64) {
	b.members.feed.reset(io.NewSectionReader(b.file, offset, b.size-offset), offset)
	b.members.err = io.EOF
}

func (b *bgzfBlocks) Next(limit int64) (Block, error) {
	if err := b.finish(); err != nil {
		return Block{}, err
	}
	if b.searching {
		if err := b.search(min(limit, b.size)); err != nil {
			b.members.err = err
			return Block{}, err
		}
	}
	offset := b.members.feed.offset()
	// A file of no bytes goes on, to fail.
	if b.searching || offset >= min(limit, max(b.size, 1)) {
		return Block{}, io.EOF
	}
	b.members.err = b.members.startStream()
	return Block{Offset: offset, Key: offset << bgzfKeyShift}, b.members.err
}

// finish checks the rest of the current block.
func (b *bgzfBlocks) finish() error {
	_, err := io.Copy(io.Discard, b.members)
	return err
}

// skipTo checks blocks up to the first that starts at offset or later.
func (b *bgzfBlocks) skipTo(offset int64) error {
	for b.members.feed.offset() < min(offset, b.size) {
		b.members.err = b.members.startStream()
		if err := b.finish(); err != nil {
			return err
		}
	}
	return nil
}

// search moves to the first block from b.from on, unless no header is below limit.
func (b *bgzfBlocks) search(limit int64) error {
	for b.from < limit {
		end := min(limit, b.from+bgzfMaxSize)
		headers, err := b.headers(b.from, end)
		if err != nil {
			return err
		}
		if len(headers) == 0 {
			b.from = end
			continue
		}
		b.searching = false
		// If the header is false or its block damaged, only a reader that comes
		// from an earlier block can tell which.
		anchor, err := b.lastBlock(headers[0])
		if err != nil {
			return err
		}
		b.seek(anchor)
		return b.skipTo(b.from)
	}
	return nil
}

// lastBlock returns the last offset, up to header, at which a block surely starts.
func (b *bgzfBlocks) lastBlock(header int64) (int64, error) {
	for headers, start := []int64{header}, header; len(headers) > 0 || start > 0; {
		if len(headers) == 0 {
			var err error
			end := start
			start = max(0, end-bgzfMaxSize)
			if headers, err = b.headers(start, end); err != nil {
				return 0, err
			}
			continue
		}
		header, headers = headers[len(headers)-1], headers[:len(headers)-1]
		// Members inside a block can be sound, but not for longer than it is.
		b.seek(header)
		err := b.skipTo(header + bgzfMaxSize)
		if _, isDamage := errors.AsType[*Error](err); !isDamage {
			return header, err
		}
	}
	return 0, nil
}

// headers returns the offsets from start to end at which a block seems to start.
func (b *bgzfBlocks) headers(start, end int64) (offsets []int64, err error) {
	data := make([]byte, min(b.size, end+bgzfHeadSize-1)-start)
	if n, err := b.file.ReadAt(data, start); n < len(data) {
		if err == io.EOF {
			err = &Error{Codec: "gzip", Offset: start + int64(n), Err: errTruncated}
		}
		return nil, err
	}
	for at := 0; ; at++ {
		skip := bytes.Index(data[at:], []byte(bgzfMagic))
		if skip < 0 {
			return offsets, nil
		}
		if at += skip; isBGZF(data[at:]) {
			offsets = append(offsets, start+int64(at))
		}
	}
}

func (b *bgzfBlocks) Read(p []byte) (int, error) { return b.members.Read(p) }

func (b *bgzfBlocks) Close() (err error) {
	if b.members.err == nil {
		err = b.finish()
	}
	return cmp.Or(err, b.members.Close())
}
