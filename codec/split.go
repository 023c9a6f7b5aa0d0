package codec

import "io"

// A Splittable is a [Codec] whose data can be a row of blocks that each decode
// by themselves, so that many tasks can share one file.
type Splittable interface {
	Codec
	// CanSplit reports whether the file that starts with head has such blocks.
	CanSplit(head []byte) bool
	// Blocks reads the blocks whose Offset is from or more, to the end of a file
	// of the given size. Wherever it starts, it finds the same blocks as a
	// reader that starts at 0. Close does not close the file.
	Blocks(file io.ReaderAt, size, from int64) (BlockReader, error)
}

// A BlockReader decodes a file block by block. Damage is an [*Error].
type BlockReader interface {
	// Next moves to the next block, or returns [io.EOF] after the last. It
	// returns io.EOF also, and spares the work, if that block's Offset would be
	// limit or more; a later call with a higher limit goes on from there. What
	// lies between blocks is checked by the Next that follows, so a split calls
	// it once more after its last block. A block may be empty.
	Next(limit int64) (Block, error)
	// Read gives the current block's bytes, and [io.EOF] at their end. Close
	// checks the rest of a block that was read in part, if damage could hide it from its own split.
	io.ReadCloser
}

// A Block is the place of one block.
type Block struct {
	// Offset is that of the stored byte in which the block starts.
	Offset int64
	// Key stands in for the block's offset in the decoded data, which a reader
	// that starts in the middle cannot know. Byte i of the block has the key
	// Key+i, which is less than the next block's. The first block's is 0.
	Key int64
}
