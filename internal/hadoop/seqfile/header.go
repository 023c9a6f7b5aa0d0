// Package seqfile reads and writes the container of Hadoop's SequenceFiles.
// Keys and values are serialized bytes to it.
//
// A file is a header, and then records or compressed blocks of records. Sync
// points stand between them: the length -1 and the marker that ends the header.
package seqfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"

	"example.com/tuskless/internal/hadoop/writable"
)

const (
	magic      = "SEQ"
	version    = 6
	syncEscape = "\xff\xff\xff\xff"
	markerSize = 16
	syncSize   = len(syncEscape) + markerSize

	// maxHeader leaves ample room for metadata, such as a schema.
	maxHeader = 4 << 20
	// maxClassName is the JVM's own limit.
	maxClassName = 1<<16 - 1
)

// A Header describes a file's records.
type Header struct {
	KeyClass, ValueClass string
	Codec                string // its class, or empty for no compression
	Blocks               bool   // whether blocks are compressed, and not each value
	Metadata             map[string]string
}

// appendTo appends all of the header but the marker.
func (h Header) appendTo(dst []byte) []byte {
	text := func(s string) { dst = append(writable.AppendVint(dst, int64(len(s))), s...) }
	dst = append(append(dst, magic...), version)
	text(h.KeyClass)
	text(h.ValueClass)
	switch {
	case h.Codec == "":
		dst = append(dst, 0, 0)
	case h.Blocks:
		dst = append(dst, 1, 1)
		text(h.Codec)
	default:
		dst = append(dst, 1, 0)
		text(h.Codec)
	}
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(h.Metadata)))
	for _, name := range slices.Sorted(maps.Keys(h.Metadata)) {
		text(name)
		text(h.Metadata[name])
	}
	return dst
}

// MagicSize is how many bytes [HasMagic] looks at.
const MagicSize = len(magic) + 1

// HasMagic reports whether head is the start of a SequenceFile of any version,
// and not of text that starts with the same letters.
func HasMagic(head []byte) bool {
	return len(head) >= MagicSize && string(head[:len(magic)]) == magic && head[len(magic)] < '\t'
}

// checkMagic tells a SequenceFile that can be read from any other file.
func checkMagic(in *source) error {
	head, err := in.take(int(min(in.size, int64(MagicSize))))
	switch n := min(len(head), len(magic)); {
	case err != nil:
		return err
	case string(head[:n]) != magic[:n], len(head) > n && !HasMagic(head):
		return fmt.Errorf("not a SequenceFile: it has %q at offset 0", head)
	case len(head) > n && head[n] != version:
		return fmt.Errorf("the SequenceFile's version at offset %d is %d, and only %d can be read", n, head[n], version)
	}
	return nil
}

// A headerParser keeps its first error, and gives zeros after it.
type headerParser struct {
	in  *source
	err error
}

// parseHeader reads what follows the version, and returns the sync point too.
func parseHeader(in *source) (h Header, sync []byte, err error) {
	p := headerParser{in: in}
	h.KeyClass, h.ValueClass = p.text(maxClassName), p.text(maxClassName)
	flags := [2]byte(p.fixed(2))
	if h.Blocks = flags[1] == 1; flags[0] == 1 {
		h.Codec = p.text(maxClassName)
	}
	if p.err == nil && (flags[0] > 1 || flags[1] > flags[0] || flags[0] == 1 && h.Codec == "") {
		p.err = errors.New("the header names no valid kind of compression")
	}
	h.Metadata = map[string]string{}
	for n := binary.BigEndian.Uint32(p.fixed(4)); n > 0 && p.err == nil; n-- {
		name := p.text(maxHeader)
		h.Metadata[name] = p.text(maxHeader)
	}
	sync = append([]byte(syncEscape), p.fixed(markerSize)...)
	return h, sync, p.err
}

func (p *headerParser) fixed(n int) (data []byte) {
	if p.err == nil {
		data, p.err = p.in.take(n)
	}
	if p.err != nil {
		return make([]byte, n)
	}
	return data
}

func (p *headerParser) text(limit int64) string {
	var n int64
	var data []byte
	if p.err == nil {
		n, p.err = p.in.vint()
	}
	switch {
	case p.err != nil:
	case n < 0 || n > limit:
		p.err = fmt.Errorf("a string in the header has the length %d", n)
	case p.in.offset()+n > maxHeader:
		p.err = fmt.Errorf("the header is longer than the limit of %d bytes", maxHeader)
	default:
		data, p.err = p.in.take(int(n))
	}
	return string(data)
}
