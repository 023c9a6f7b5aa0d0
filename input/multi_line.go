package input

import (
	"context"
	"errors"
	"io"
)

// MultiLine is the format of records that span lines, such as a log's entries with
// their stack traces. The value is a record's lines, joined by LF, and the key is that
// of its first line in [Text]. A split owns the records whose first lines it owns.
type MultiLine struct {
	// Starts reports whether a line begins a record, as a file's first line always does.
	// It is called concurrently, and may see a line more than once.
	Starts func(line []byte) bool
}

// Splits implements [Format].
func (f MultiLine) Splits(ctx context.Context, env Env, paths []string) ([]Split, error) {
	if f.Starts == nil {
		return nil, errors.New("input.MultiLine needs its function Starts")
	}
	return Text{}.Splits(ctx, env, paths)
}

// Open implements [Format].
func (f MultiLine) Open(ctx context.Context, env Env, split Split) (Reader[int64, []byte], error) {
	env.MaxLine = 0 // a line that is dropped could join two records
	in, err := openStream(ctx, env, split)
	if err != nil {
		return nil, err
	}
	return &multiLineReader{starts: f.Starts, in: in, lines: in.Lines(), key: split.Start}, nil
}

type multiLineReader struct {
	starts func([]byte) bool
	in     *Stream
	lines  Reader[int64, []byte]
	begun  bool
	after  bool // whether lines are past the split's own

	key    int64
	record []byte
	// The next record's first line has been read, unless there is an error.
	nextKey int64
	next    []byte
	err     error
}

func (r *multiLineReader) Next() (int64, []byte, error) {
	if !r.begun {
		r.begun = true
		for r.advance(); r.err == nil && r.in.Split.Start > 0 && !r.starts(r.next); {
			r.advance()
		}
	}
	if r.err != nil {
		return 0, nil, r.err
	}
	r.key, r.record = r.nextKey, append(r.record[:0], r.next...)
	for {
		if r.advance(); r.err == io.EOF && !r.after {
			r.after, r.lines = true, r.in.LinesAfter()
			r.advance()
		}
		switch largest := r.in.Env.largestRecord(); {
		case r.err != nil && r.err != io.EOF:
			return 0, nil, r.err
		case r.err == io.EOF || r.starts(r.next):
			if r.after {
				r.err = io.EOF
			}
			return r.key, r.record, nil
		case len(r.record)+1+len(r.next) > largest:
			r.err = r.in.name(recordTooLarge(r.key, largest))
			return 0, nil, r.err
		}
		r.record = append(append(r.record, '\n'), r.next...)
	}
}

func (r *multiLineReader) advance() { r.nextKey, r.next, r.err = r.lines.Next() }

func (r *multiLineReader) Position() Position {
	return Position{Path: r.in.Split.File.Path, Offset: r.key}
}

func (r *multiLineReader) Close() error { return r.in.close() }
