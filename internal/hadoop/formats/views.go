package formats

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"

	"example.com/tuskless/input"
	"example.com/tuskless/internal/hadoop/writable"
)

// A view takes a format's records as bytes, whatever their types.
type view struct {
	records input.Format[[]byte, []byte]
	shape   Shape
	count   func(context.Context, input.Env, input.Split) (int64, error)
}

type byteReader = input.Reader[[]byte, []byte]

func viewOf[K, V any](format input.Format[K, V], asBytes func(input.Reader[K, V]) byteReader, shape Shape) view {
	return view{wrap(format, asBytes), shape, counter(format)}
}

// A spelledInput is an [input.SpellingFormat].
type spelledInput struct {
	input.Format[[]byte, []byte]
	shape Shape
}

// Spell leaves offsets out, so that a line stays as it was.
func (f spelledInput) Spell(key, value []byte) (text []byte) {
	if f.shape.Key != Longs {
		if text = f.shape.Key.Get(key).AppendSpelled(nil); len(value) > 0 {
			text = append(text, '\t')
		}
	}
	return f.shape.Value.Get(value).AppendSpelled(text)
}

func sameRecords(r byteReader) byteReader { return r }

func recordsAsKeys(r input.Reader[int64, []byte]) byteReader {
	return convert(r, func(_ int64, record []byte) ([]byte, []byte, error) { return record, nil, nil })
}

func pathsAsKeys(r input.Reader[string, []byte]) byteReader {
	return convert(r, func(path string, contents []byte) ([]byte, []byte, error) { return []byte(path), contents, nil })
}

func withPaths(format input.Format[[]byte, []byte], keys Column) input.Format[[]byte, []byte] {
	return wrap(format, func(r byteReader) byteReader {
		var both []byte
		return convert(r, func(key, value []byte) ([]byte, []byte, error) {
			both = keys.Get(key).AppendSpelled(append(append(both[:0], r.Position().Path...), '\t'))
			return both, value, nil
		})
	})
}

func offsetsAsKeys(r input.Reader[int64, []byte]) byteReader { return &offsetReader{Reader: r} }

// Nearly every Streaming record passes through an offsetReader, so it spares the
// call that convert would add.
type offsetReader struct {
	input.Reader[int64, []byte]
	key [8]byte
}

func (r *offsetReader) Next() (key, value []byte, err error) {
	offset, value, err := r.Reader.Next()
	binary.BigEndian.PutUint64(r.key[:], uint64(offset))
	return r.key[:], value, err
}

func mixedLines(r input.Reader[int64, []byte]) byteReader {
	var key, value []byte
	return convert(offsetsAsKeys(r), func(offset, line []byte) ([]byte, []byte, error) {
		key, value = Longs.Get(offset).appendMixed(key[:0]), Texts.Get(line).appendMixed(value[:0])
		return key, value, nil
	})
}

type storedReader = input.Reader[input.Writable, input.Writable]

func undecoded(r storedReader) byteReader {
	return convert(r, func(key, value input.Writable) ([]byte, []byte, error) { return key.Data, value.Data, nil })
}

func decoded(r storedReader) byteReader {
	var keys, values decoder
	return convert(r, func(key, value input.Writable) ([]byte, []byte, error) {
		err := cmp.Or(keys.decode(key), values.decode(value))
		return keys.mixed, values.mixed, err
	})
}

// A decoder turns stored Writables into those of a [Mixed] column.
type decoder struct {
	name  string
	class writable.Class
	mixed []byte
}

func (d *decoder) decode(w input.Writable) error {
	if w.Class != d.name {
		d.name, d.class = w.Class, writable.ByName(w.Class)
	}
	switch {
	case d.class == writable.Unknown:
		return fmt.Errorf("only Java can read the class %q: SequenceFileAsBinaryInputFormat gives its bytes", d.name)
	case d.class.HoldsBytes():
		w.Data = d.class.Payload(w.Data)
	}
	d.mixed = Writable{d.class, w.Data}.appendMixed(d.mixed[:0])
	return nil
}

func counter[K, V any](format input.Format[K, V]) func(context.Context, input.Env, input.Split) (int64, error) {
	return func(ctx context.Context, env input.Env, split input.Split) (records int64, err error) {
		reader, err := format.Open(ctx, env, split)
		if err != nil {
			return 0, err
		}
		for {
			if _, _, err := reader.Next(); err == io.EOF {
				return records, reader.Close()
			} else if err != nil {
				return records, cmp.Or(err, reader.Close())
			}
			records++
		}
	}
}
