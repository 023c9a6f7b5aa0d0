package bzip2

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
)

const (
	scanSize = 256 << 10
	// A marker's context is the end of a stream and the header of the next
	// before it, and its block's CRC after it.
	contextBefore = 1 + trailerSize + headerSize
	contextAfter  = 1 + markerBits/8 + 4
)

// A candidate is a place with the bits of a block marker, maybe by chance.
type candidate struct {
	position int64
	crc      uint32
	first    bool // of its stream
}

// A scanner finds candidates.
type scanner struct {
	found  []candidate
	buffer [contextBefore + scanSize + contextAfter]byte
}

// scan returns, in order, the candidates that start in the bytes from start to
// end, which are at most scanSize apart. They last until the next call.
func (s *scanner) scan(file io.ReaderAt, size, start, end int64) ([]candidate, error) {
	base := max(0, start-contextBefore)
	data := s.buffer[:min(size, end+contextAfter)-base]
	if err := readAt(file, data, base); err != nil {
		return nil, err
	}
	s.found = s.found[:0]
	for shift := range 8 {
		// At each shift, the marker fixes the five bytes after its first.
		var pattern [8]byte
		binary.BigEndian.PutUint64(pattern[:], blockMarker<<(16-shift))
		for at := int(start - base); at < len(data); at++ {
			skip := bytes.Index(data[at+1:], pattern[1:6])
			if at += skip; skip < 0 || base+int64(at) >= end {
				break
			}
			if bit := 8*at + shift; bitsAt(data, bit, markerBits) == blockMarker {
				s.found = append(s.found, candidate{
					position: 8*base + int64(bit),
					crc:      uint32(bitsAt(data, bit+markerBits, 32)),
					first:    shift == 0 && startsStream(data[:at]),
				})
			}
		}
	}
	slices.SortFunc(s.found, func(a, b candidate) int { return int(a.position - b.position) })
	return s.found, nil
}

// startsStream reports whether before, which has contextBefore bytes or starts
// the file, ends with a header that starts the file or follows a stream's end.
func startsStream(before []byte) bool {
	header := len(before) - headerSize
	if header < 0 || !isHeader(before[header:]) {
		return false
	}
	for padding := range 8 {
		if bit := 8*(header-trailerSize) - padding; bit >= 0 && bitsAt(before, bit, markerBits) == endMarker {
			return true
		}
	}
	return header == 0
}

// bitsAt returns n bits of data, which is taken to go on with zeros.
func bitsAt(data []byte, bit, n int) uint64 {
	var word [8]byte
	copy(word[:], data[min(bit/8, len(data)):])
	return binary.BigEndian.Uint64(word[:]) << (bit % 8) >> (64 - n)
}

func readAt(file io.ReaderAt, p []byte, offset int64) error {
	n, err := file.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case err == io.EOF:
		return &Damage{offset + int64(n), errTruncated}
	}
	return err
}

// FirstOffset returns the offset of a file's first block, past any empty streams.
func FirstOffset(file io.ReaderAt, size int64) (int64, error) {
	var empty [headerSize + trailerSize]byte
	offset := int64(0)
	for ; offset+int64(len(empty)) <= size; offset += int64(len(empty)) {
		if err := readAt(file, empty[:], offset); err != nil {
			return 0, err
		}
		if bitsAt(empty[:], 8*headerSize, markerBits) != endMarker {
			break
		}
	}
	return offset + headerSize, nil
}
