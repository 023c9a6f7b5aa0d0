package flow

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"example.com/tuskless/internal/engine/task"
	"example.com/tuskless/internal/shuffle/ordered"
	"example.com/tuskless/storage"
)

// tapeBlock is how much of a tape is held in memory, and read or written at once.
const tapeBlock = 128 << 10

var errDamagedTape = task.Transient(errors.New("a join's scratch file is damaged"))

// A tape records any number of values, and plays them as often as it is rewound.
// The first is kept as it is. The others are encoded, and go to a scratch file in blocks.
type tape[V any] struct {
	thread *thread
	encode func([]byte, V) []byte
	decode func([]byte) V

	first         V
	count, played int64
	last          []byte // the block that is not in the file: each value after its size
	file          storage.Scratch
	size          int64 // of the file: each block after its size and checksum

	offset       int64 // of the next block to play
	unread, read []byte
}

func newTape[V any](t *thread) *tape[V] {
	tape := &tape[V]{thread: t, encode: ordered.Appender[V](), decode: ordered.OwningDecoder[V]()}
	t.cleanups = append(t.cleanups, tape.clear)
	return tape
}

func (t *tape[V]) clear() {
	if t.file != nil {
		_ = t.file.Close() // nothing in it is wanted
	}
	t.count, t.last, t.file, t.size = 0, t.last[:0], nil, 0
}

func (t *tape[V]) record(value V) {
	if t.count++; t.count == 1 {
		t.first = value
		return
	}
	start := len(t.last)
	t.last = t.encode(append(t.last, 0, 0, 0, 0), value)
	binary.LittleEndian.PutUint32(t.last[start:], uint32(len(t.last)-start-4))
	if len(t.last) >= tapeBlock {
		t.thread.Fail(t.spill())
		t.last = t.last[:0]
	}
}

func (t *tape[V]) spill() (err error) {
	if t.file == nil {
		if t.file, err = t.thread.NewScratch(); err != nil {
			return err
		}
	}
	header := binary.LittleEndian.AppendUint32(nil, uint32(len(t.last)))
	for _, data := range [][]byte{binary.LittleEndian.AppendUint32(header, crc32.ChecksumIEEE(t.last)), t.last} {
		if _, err := t.file.Write(data); err != nil {
			return err
		}
		t.size += int64(len(data))
	}
	return nil
}

func (t *tape[V]) rewind() { t.played, t.offset, t.unread = 0, 0, nil }

func (t *tape[V]) hasNext() bool { return t.played < t.count && t.thread.Proceed() }

func (t *tape[V]) next() V {
	if t.played++; t.played == 1 {
		return t.first
	}
	if len(t.unread) == 0 {
		if err := t.nextBlock(); err != nil {
			t.thread.Fail(err)
			return t.first // it goes nowhere
		}
	}
	end := 4 + binary.LittleEndian.Uint32(t.unread)
	value := t.unread[4:end]
	t.unread = t.unread[end:]
	return t.decode(value)
}

func (t *tape[V]) nextBlock() error {
	if t.offset == t.size {
		t.unread = t.last
		return nil
	}
	var header [8]byte
	from := io.NewSectionReader(t.file, t.offset, t.size-t.offset)
	if _, err := io.ReadFull(from, header[:]); err != nil {
		return err
	}
	size := int64(binary.LittleEndian.Uint32(header[:]))
	if size > from.Size()-int64(len(header)) {
		return errDamagedTape
	}
	t.read = append(t.read[:0], make([]byte, size)...)
	if _, err := io.ReadFull(from, t.read); err != nil {
		return err
	}
	if crc32.ChecksumIEEE(t.read) != binary.LittleEndian.Uint32(header[4:]) {
		return errDamagedTape
	}
	t.unread, t.offset = t.read, t.offset+int64(len(header))+size
	return nil
}
