package row

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"
)

const chunkSize = 4 << 10

// textChunks cuts copies of text from shared chunks, so that most need no allocation
// and one that is kept pins little. No part of a chunk is given out twice.
type textChunks struct {
	chunk *[chunkSize]byte
	free  int // bytes at the chunk's end
}

// clone returns text as a string. Unless trusted, it refuses text that is not UTF-8.
func (c *textChunks) clone(text []byte, trusted bool) (string, bool) {
	n := uint(len(text))
	if n-1 >= 8 || c.free < 8 {
		return asString(c.cloneBytes(text)), trusted || utf8.Valid(text)
	}
	// Short text is moved and checked as one word, made of loads that overlap.
	var word uint64
	if n >= 4 {
		word = uint64(binary.LittleEndian.Uint32(text)) | uint64(binary.LittleEndian.Uint32(text[n-4:]))<<(8*(n-4)&63)
	} else {
		word = uint64(text[0]) | uint64(text[n/2])<<(8*(n/2)&63) | uint64(text[n-1])<<(8*(n-1)&63)
	}
	room := c.chunk[chunkSize-c.free:]
	binary.LittleEndian.PutUint64(room, word)
	c.free -= int(n)
	return asString(room[:n]), word&0x8080808080808080 == 0 || trusted || utf8.Valid(text)
}

func (c *textChunks) cloneBytes(data []byte) []byte {
	switch {
	case len(data) == 0:
		return nil
	case len(data) > chunkSize/4:
		return bytes.Clone(data)
	case len(data) > c.free:
		c.chunk, c.free = new([chunkSize]byte), chunkSize
	}
	room := c.chunk[chunkSize-c.free:][:len(data):len(data)]
	c.free -= copy(room, data)
	return room
}
