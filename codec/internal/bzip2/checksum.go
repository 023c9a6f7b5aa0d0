package bzip2

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
)

// A checksum is a block's CRC, which is the mirror image of the one that processors have instructions for.
type checksum struct {
	crc      uint32
	mirrored [4 << 10]byte
}

func (s *checksum) add(p []byte) {
	for len(p) > 0 {
		n := copy(s.mirrored[:], p)
		for i := 0; i < n; i += 8 {
			word := s.mirrored[i : i+8]
			binary.BigEndian.PutUint64(word, bits.Reverse64(binary.LittleEndian.Uint64(word)))
		}
		s.crc, p = crc32.Update(s.crc, crc32.IEEETable, s.mirrored[:n]), p[n:]
	}
}

func (s *checksum) value() uint32 { return bits.Reverse32(s.crc) }
