package seqfile

import (
	"errors"
	"fmt"

	"example.com/tuskless/internal/hadoop/writable"
)

// blockRoom is how much a block may hold besides a record of the largest size.
// With its lengths, one of Hadoop's default size holds three quarters of it at most.
const blockRoom = 4 << 20

// A block is records in four columns, each compressed by itself.
type block struct {
	count                              int64
	keySizes, keys, valueSizes, values []byte
}

// columns lists them in the file's order.
func (b *block) columns() [4]*[]byte {
	return [...]*[]byte{&b.keySizes, &b.keys, &b.valueSizes, &b.values}
}

func (b *block) size() int {
	return len(b.keySizes) + len(b.keys) + len(b.valueSizes) + len(b.values)
}

func (b *block) add(key, value []byte) {
	b.count++
	b.keySizes, b.keys = writable.AppendVint(b.keySizes, int64(len(key))), append(b.keys, key...)
	b.valueSizes, b.values = writable.AppendVint(b.valueSizes, int64(len(value))), append(b.values, value...)
}

// next takes a record from a block that has passed check.
func (b *block) next() (key, value []byte) {
	b.count--
	key, _ = takeField(&b.keySizes, &b.keys)
	value, _ = takeField(&b.valueSizes, &b.values)
	return key, value
}

func takeField(sizes, fields *[]byte) (field []byte, ok bool) {
	n, width := writable.Vint(*sizes)
	if width == 0 || n < 0 || n > int64(len(*fields)) {
		return nil, false
	}
	field, *fields, *sizes = (*fields)[:n:n], (*fields)[n:], (*sizes)[width:]
	return field, true
}

var errColumns = errors.New("a block's count, lengths and data do not agree")

// check walks over a copy of the block, so that a damaged one gives no records.
func (b *block) check(maxRecord int) error {
	rest := *b
	for range b.count {
		key, keyOK := takeField(&rest.keySizes, &rest.keys)
		value, valueOK := takeField(&rest.valueSizes, &rest.values)
		if !keyOK || !valueOK {
			return errColumns
		} else if len(key)+len(value) > maxRecord {
			return ErrTooLarge
		}
	}
	if b.count < 0 || rest.size() > 0 {
		return errColumns
	}
	return nil
}

// readBlock reads what follows a block's sync point.
func (r *Reader) readBlock() (err error) {
	r.block, r.inflated = block{}, r.inflated[:0]
	if r.block.count, err = r.in.vint(); err != nil {
		return err
	}
	var ends [4]int
	for i := range ends {
		switch size, err := r.in.vint(); {
		case err != nil:
			return err
		case size < 0:
			return fmt.Errorf("a part of a block has the length %d", size)
		case size > r.in.left():
			return errCutShort
		default:
			if err := r.inflate(size, r.maxRecord+blockRoom); err != nil {
				return err
			}
		}
		ends[i] = len(r.inflated)
	}
	start := 0
	for i, column := range r.block.columns() {
		*column, start = r.inflated[start:ends[i]], ends[i]
	}
	return r.block.check(r.maxRecord)
}
