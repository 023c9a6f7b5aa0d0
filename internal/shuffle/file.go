package shuffle

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
)

// A durable file is a header and one run. The header is the magic number, the
// format's version, and the number of partitions, which is 0 if nothing follows.
const (
	fileMagic   = "TUSKMAP"
	fileVersion = 1
	fileHeader  = len(fileMagic) + 1 + 4
)

// WriteFile merges runs into one indexed, compressed and checksummed file, and returns its size.
func (l *Lane) WriteFile(ctx context.Context, w io.Writer, runs []*Run) (size int64, err error) {
	if err := l.reserve(); err != nil {
		return 0, err
	}
	partitions := 0
	if len(runs) > 0 {
		partitions = runs[0].partitions
	}
	// The lane's own writer stays free for narrowing.
	var file runWriter
	space, reserved := l.work, 2*l.maxBlock()
	file.start(take(&space, l.maxBlock()), l.blockSize, w, 0)
	file.packed = take(&space, l.maxBlock())
	file.buf = append(append(file.buf, fileMagic...), fileVersion)
	file.buf = binary.LittleEndian.AppendUint32(file.buf, uint32(partitions))
	file.segment.start = file.offset()
	for partition := range partitions {
		segments, err := findSegments(runs, partition)
		if err != nil {
			return 0, err
		}
		if segments, err = l.narrow(ctx, segments, Range{}, reserved, 1); err != nil {
			return 0, err
		}
		if err := l.mergeInto(ctx, &file, segments, Range{}, reserved); err != nil {
			return 0, err
		}
		file.endPartition(partition)
	}
	file.writeDirectory()
	return file.offset(), file.err
}

// OpenFile returns the run in a file that [Lane.WriteFile] wrote. It reads nothing yet.
func OpenFile(r io.ReaderAt, size int64, partitions int) *Run {
	return &Run{
		medium:     medium{reader: r, durable: true},
		partitions: partitions,
		directory:  size - int64(partitions)*directoryEntry,
		entries:    partitions,
	}
}

// findInFile takes one read. The header is checked by the reader of partition 0,
// and by any that needs to know why the index makes no sense.
func (r *Run) findInFile(partition int) (segment, error) {
	if r.entryOffset(r.entries) == int64(fileHeader) {
		return segment{}, r.checkHeader(0)
	}
	if r.directory < int64(fileHeader) {
		return segment{}, cmp.Or(r.checkHeader(r.partitions), corruptAt(r.entryOffset(r.entries), "it ends early"))
	}
	encoded, offset := make([]byte, directoryEntry), r.entryOffset(partition)
	if err := r.readAt(encoded, offset); err != nil {
		return segment{}, err
	}
	s, err := r.decodeEntry(encoded, offset)
	if err == nil && s.partition != partition {
		err = corruptAt(offset, "the index is of another partition")
	}
	if err != nil || partition == 0 {
		err = cmp.Or(r.checkHeader(r.partitions), err)
	}
	return s, err
}

func (r *Run) checkHeader(partitions int) error {
	header := make([]byte, fileHeader)
	if err := r.readAt(header, 0); err != nil {
		return err
	}
	magic, version := take(&header, len(fileMagic)), take(&header, 1)[0]
	switch written := int(binary.LittleEndian.Uint32(header)); {
	case string(magic) != fileMagic:
		return corruptAt(0, "the magic number is wrong")
	case version != fileVersion:
		return fmt.Errorf("map output has format version %d, and this program reads version %d", version, fileVersion)
	case written != partitions:
		return corruptAt(0, fmt.Sprintf("it has %d partitions where %d were expected", written, partitions))
	}
	return nil
}
