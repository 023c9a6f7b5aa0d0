package shuffle

import (
	"bytes"
	"encoding/binary"

	"github.com/klauspost/compress/s2"
)

// Whenever a cursor passes a multiple of readStep, it prefetches as much from readAhead further on.
const readStep, readAhead = 256, 768

// A cursor reads the records of one segment. They are valid until it moves on.
type cursor struct {
	block      []byte // the records of the current block
	at         int    // where the next one starts
	key, value []byte
	sameKey    bool // known to repeat the key before; never so at the start of a block
	repeats    int  // of the record, which whoever moved the cursor must take
	nearEnd    bool // keys must be compared with to

	*medium
	window      []byte // what has been read past the current block
	offset, end int64  // of the window's start, and of the last block's end
	to          []byte
	lastStretch int64  // no key before this offset reaches to
	buffer      []byte // what a reader's bytes are read into
	unpacked    []byte // what a compressed block is decoded into
	err         error
}

// open puts the cursor before the blocks from start to end.
func (c *cursor) open(start, end int64) {
	c.block, c.at, c.window, c.offset, c.end = nil, 0, nil, start, end
	if c.reader == nil {
		c.window = c.data[start:end]
	}
}

func (c *cursor) fail(err error) bool {
	c.err = err
	return false
}

func (c *cursor) next() bool {
	if c.at >= len(c.block) && !c.nextBlock() {
		return false
	}
	block, at := c.block, c.at
	var keyCode, valueSize int
	if at+1 < len(block) && block[at]|block[at+1] < 0x80 {
		keyCode, valueSize = int(block[at]), int(block[at+1])
		at += 2
	} else if rest := block[at:]; len(rest) > len(repeatMark) && string(rest[:len(repeatMark)]) == repeatMark {
		return c.nextRepeat()
	} else {
		keyCode, at = readSize(block, at)
		valueSize, at = readSize(block, at)
	}
	keyEnd := at + max(keyCode-1, 0)
	end := keyEnd + valueSize
	if end > len(block) {
		return c.fail(corruptAt(c.offset, "a record passes the end of its block"))
	}
	if (end^c.at)&^(readStep-1) != 0 {
		// A merge reads more places at once than the processor follows by itself.
		prefetch(&block[:cap(block)][min(end+readAhead, cap(block)-1)], readStep)
	}
	c.at, c.value, c.sameKey = end, block[keyEnd:end:end], keyCode == 0
	if keyCode == 0 {
		return true
	}
	c.key = block[at:keyEnd]
	return !c.nearEnd || bytes.Compare(c.key, c.to) < 0
}

func (c *cursor) nextRepeat() bool {
	times, size := binary.Uvarint(c.block[c.at+len(repeatMark):])
	if c.at == 0 || times == 0 || times > maxTimes {
		return c.fail(corruptAt(c.offset, "a record is repeated an impossible number of times"))
	}
	c.at, c.sameKey, c.repeats = c.at+len(repeatMark)+size, true, int(times-1)
	return true
}

// readSize decodes the uvarint at an index and returns the index after it,
// which is past the block's end if the size is impossible.
func readSize(block []byte, at int) (size, next int) {
	value, n := binary.Uvarint(block[min(at, len(block)):])
	if n <= 0 || value > uint64(len(block)) {
		return 0, len(block) + 1
	}
	return int(value), at + n
}

func (c *cursor) nextBlock() bool {
	if c.offset == c.end || !c.fill(blockHeader) {
		return false
	}
	offset, size := c.offset, int(binary.LittleEndian.Uint32(c.window[4:]))
	if size <= blockHeader {
		return c.fail(corruptAt(offset, "a block has an impossible size"))
	}
	if !c.fill(size) {
		return false
	}
	block := c.window[:size] // with the room after it, to prefetch
	c.window, c.offset = c.window[size:], c.offset+int64(size)
	if c.reader != nil && binary.LittleEndian.Uint32(block) != checksum(offset, block[4:]) {
		return c.fail(corruptAt(offset, "a block fails its checksum"))
	}
	block = block[blockHeader:]
	if c.durable {
		size, err := s2.DecodedLen(block)
		if err == nil && size <= len(c.unpacked) {
			block, err = s2.Decode(c.unpacked, block)
		}
		if err != nil || size > len(c.unpacked) {
			return c.fail(corruptAt(offset, "a block cannot be decompressed"))
		}
	}
	if len(block) == 0 || block[0] == 0 {
		return c.fail(corruptAt(offset, "a block starts without a key"))
	}
	c.block, c.at = block, 0
	c.nearEnd = c.to != nil && offset >= c.lastStretch
	return true
}

// fill makes the window at least size bytes long, reading as much as the buffer holds.
func (c *cursor) fill(size int) bool {
	if size <= len(c.window) {
		return true
	}
	available := int(min(int64(len(c.buffer)), c.end-c.offset))
	if size > available {
		return c.fail(corruptAt(c.offset, "a block has an impossible size"))
	}
	have := copy(c.buffer, c.window)
	c.window = c.buffer[:available]
	c.err = c.readAt(c.window[have:], c.offset+int64(have))
	return c.err == nil
}
