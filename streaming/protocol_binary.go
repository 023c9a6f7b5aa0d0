package streaming

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"example.com/tuskless/internal/hadoop/formats"
	"example.com/tuskless/internal/hadoop/writable"
)

// A binarySender sends rawbytes or typedbytes.
type binarySender struct {
	shape    formats.Shape
	encoding encoding
}

func (b *binarySender) appendRecord(dst, key, value []byte) []byte {
	return b.appendItem(b.appendItem(dst, b.shape.Key.Get(key)), b.shape.Value.Get(value))
}

func (b *binarySender) appendItem(dst []byte, w formats.Writable) []byte {
	switch {
	case b.encoding == asTypedBytes:
		return w.Class.AppendTyped(dst, w.Data)
	case w.Class == writable.Text: // as in Hadoop, it keeps its own length too
		return w.AppendSerialized(binary.BigEndian.AppendUint32(dst, uint32(w.SerializedSize())))
	}
	return append(binary.BigEndian.AppendUint32(dst, uint32(len(w.Data))), w.Data...)
}

// countRecords counts any rest as one record, since binary records cannot be
// told apart from the middle of one.
func (*binarySender) countRecords(rest io.Reader) (int64, error) {
	size, err := io.Copy(io.Discard, rest)
	return min(size, 1), err
}

// A binaryReceiver reads rawbytes or typedbytes.
type binaryReceiver struct{ encoding encoding }

func (b binaryReceiver) readRecords(stdout io.Reader, maxRecord int, emit emitter) error {
	skip, prefix := (*writable.Cursor).SkipTyped, 0
	if b.encoding == asRawBytes {
		skip, prefix = (*writable.Cursor).SkipBytes, 4
	}
	buffered := bufio.NewReaderSize(stdout, feedBlock)
	buffer := pipeBuffers.Get().(*[]byte)
	defer pipeBuffers.Put(buffer)
	record := writable.Cursor{Data: *buffer, More: buffered, Limit: maxRecord}
	defer func() { *buffer = record.Data }()
	for number, offset := 1, 0; ; number, offset = number+1, offset+record.At {
		if _, err := buffered.Peek(1); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		record.Data, record.At = record.Data[:0], 0
		err := skip(&record)
		keyEnd := record.At
		if err == nil {
			err = skip(&record)
		}
		if errors.Is(err, io.ErrUnexpectedEOF) {
			err = errors.New("the output ends before the record does")
		} else if err == nil {
			err = emit(record.Data[prefix:keyEnd], record.Data[keyEnd+prefix:])
		}
		if err != nil {
			return fmt.Errorf("record %d of %s, at offset %d: %w", number, b.encoding, offset, err)
		}
	}
}
