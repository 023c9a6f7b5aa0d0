package avro

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"example.com/tuskless/codec"
	"example.com/tuskless/format/internal/frames"
	"example.com/tuskless/input"
)

// A file is a header and then blocks, each of which ends with the file's sync mark.
// See https://avro.apache.org/docs/1.12.0/specification/#object-container-files.
const (
	magic     = "Obj\x01"
	syncSize  = 16
	maxSchema = 8 << 20
)

var (
	errNotAvro = errors.New("it is not an Avro file: it does not start with Obj and the byte 1")
	errHeader  = errors.New("the header is damaged")
	errLengths = errors.New("the block is damaged: its count of rows or its size is not valid")
	errSync    = errors.New("the block is damaged: it does not end with the file's sync mark")
)

type header struct {
	schema     *node
	schemaSize int
	codec      compression
	sync       []byte
	size       int64
}

func readHeader(file *frames.Reader) (h header, err error) {
	if start, _ := file.Peek(len(magic)); string(start) != magic {
		return h, failureOr(file, errNotAvro)
	}
	_, _ = file.Discard(len(magic))
	schema, codecName, err := readMetadata(file)
	if err != nil {
		return h, err
	}
	if h.sync, err = file.Append(nil, syncSize); err != nil {
		return h, err
	}
	if h.codec, err = compressionNamed(string(codecName)); err != nil {
		return h, err
	}
	if h.schema, err = parseSchema(schema); err != nil {
		return h, fmt.Errorf("the schema is not valid: %w", err)
	}
	h.schemaSize, h.size = len(schema), file.Offset()
	return h, nil
}

// readMetadata reads the header's map, and passes over the entries that are not Avro's own.
func readMetadata(file *frames.Reader) (schema, codecName []byte, err error) {
	length := func() (n int64) {
		if err == nil {
			if n, err = readLong(file, errHeader); n < 0 {
				n, err = 0, errHeader
			}
		}
		return n
	}
	take := func(buffer []byte) []byte {
		if n := length(); n > maxSchema {
			err = errors.New("the header is damaged, or its schema is over the limit of 8 MiB")
		} else if err == nil {
			buffer, err = file.Append(buffer[:0], n)
		}
		return buffer
	}
	var key []byte
	for err == nil {
		var count int64
		if count, err = readLong(file, errHeader); count == 0 {
			break
		}
		if count < 0 { // the size of the entries follows
			count = -count
			length()
		}
		for ; count > 0 && err == nil; count-- {
			switch key = take(key); string(key) {
			case "avro.schema":
				schema = take(nil)
			case "avro.codec":
				codecName = take(nil)
			default:
				if n := length(); err == nil {
					err = file.Skip(n)
				}
			}
		}
	}
	return schema, codecName, err
}

// readLong returns invalid for a number of more than 64 bits.
func readLong(file *frames.Reader, invalid error) (int64, error) {
	data, err := file.Peek(binary.MaxVarintLen64)
	switch value, size := binary.Varint(data); {
	case size > 0:
		_, _ = file.Discard(size)
		return value, nil
	case err != nil:
		return 0, frames.Unexpected(err)
	}
	return 0, invalid
}

// failureOr returns the error of the file's source, if it has one, or else err.
func failureOr(file *frames.Reader, err error) error {
	if failure := file.Failure(); failure != nil {
		return failure
	}
	return err
}

// A blockHead gives a block's number of rows, and the stored size of its data.
type blockHead struct{ rows, size int64 }

func readBlockHead(file *frames.Reader) (b blockHead, err error) {
	if b.rows, err = readLong(file, errLengths); err == nil {
		b.size, err = readLong(file, errLengths)
	}
	switch {
	case err != nil:
		return b, err
	case b.rows < 0 || b.size < 0:
		return b, errLengths
	case !file.Holds(b.size):
		return b, io.ErrUnexpectedEOF
	}
	return b, nil
}

// peekData returns the start of a block's data, or less if the file fails or ends.
func peekData(file *frames.Reader, size int64) []byte {
	head, _ := file.Peek(int(min(size, codec.HeadSize)))
	return head
}

// endBlock passes over the last bytes of a block's data, and the sync mark.
func (h *header) endBlock(file *frames.Reader, left int64) error {
	if err := file.Skip(left); err != nil {
		return err
	}
	mark, err := file.Peek(syncSize)
	if err != nil {
		return frames.Unexpected(err)
	}
	if !bytes.Equal(mark, h.sync) {
		return errSync
	}
	_, err = file.Discard(syncSize)
	return err
}

func (h *header) skipBlock(file *frames.Reader) error {
	b, err := readBlockHead(file)
	if err != nil {
		return err
	}
	return h.endBlock(file, b.size)
}

// chain finds blocks by moving file. A sync mark alone is a poor guess, since some
// writers give every file the same simple one, so a whole block must follow it.
func (h *header) chain(in *input.Stream, file *frames.Reader) frames.Chain {
	return frames.Chain{
		In: in, First: h.size, Mark: h.sync, Lead: syncSize,
		Plausible: func(offset int64) (bool, error) {
			file.MoveTo(offset)
			return h.skipBlock(file) == nil, file.Failure()
		},
		Walk: func(from, target int64) (int64, error) {
			for file.MoveTo(from); file.Offset() < target; {
				in.Mark(file.Offset())
				if err := h.skipBlock(file); err != nil {
					return 0, frames.Explain(err)
				}
			}
			return file.Offset(), nil
		},
	}
}
