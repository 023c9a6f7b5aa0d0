package warc

import (
	"io"
	"unicode/utf8"

	"example.com/tuskless/format/internal/frames"
	"example.com/tuskless/format/row"
	"example.com/tuskless/input"
)

// A reader gives the records of a split as rows. Fields that are not selected are Absent.
type reader struct {
	*archive
	chain frames.Chain
	empty bool

	selected      [fieldCount]bool
	row           row.Row
	headers, body []byte
}

func newReader(in *input.Stream, selection row.Selection) (*reader, error) {
	r := &reader{row: row.Row{Names: schema().Names(), Values: make([]row.Value, fieldCount)}}
	for i, name := range r.row.Names {
		_, r.selected[i] = selection.Field(name)
	}
	var err error
	if r.archive, err = openArchive(in); err != nil {
		return r, err
	}
	if r.chain = r.archive.chain(); in.Start == 0 {
		return r, nil
	}
	start, err := r.chain.Start()
	r.moveTo(start)
	r.empty = start >= in.End
	return r, err
}

func (r *reader) next() (int64, *row.Row, error) {
	if r.empty {
		return 0, nil, io.EOF
	}
	switch err := r.advance(); {
	case err != nil && err != io.EOF:
		return 0, nil, err
	case err == io.EOF || r.cut >= r.in.End:
		return 0, nil, r.chain.Finish(r.cut)
	}
	offset := r.offset()
	if err := r.header.read(r.text); err != nil {
		return offset, nil, err
	}
	if err := r.readBody(); err != nil {
		return offset, nil, err
	}
	if err := r.decodeHeader(); err != nil {
		return offset, nil, &input.BadRecordError{Text: []byte(r.row.String()), Err: err}
	}
	return offset, &r.row, nil
}

func (r *reader) decodeHeader() (err error) {
	h, values := &r.header, r.row.Values
	if r.selected[fieldType] {
		values[fieldType] = h.get("WARC-Type")
	}
	if r.selected[fieldURI] {
		values[fieldURI] = h.uri()
	}
	if r.selected[fieldID] {
		values[fieldID] = h.get("WARC-Record-ID")
	}
	if r.selected[fieldHeaders] {
		r.headers = h.appendJSON(r.headers[:0])
		values[fieldHeaders] = row.Value{Kind: row.Object, Data: r.headers}
	}
	if r.selected[fieldDate] {
		values[fieldDate], err = h.date()
	}
	return err
}

func (r *reader) readBody() (err error) {
	if !r.selected[fieldBody] && !r.selected[fieldBinary] {
		return r.skipBody()
	}
	length := r.header.length
	if limit := frames.MaxRecord(r.in.Env); length > int64(limit) && r.text.Holds(length) {
		return frames.TooLarge("a record's body", limit)
	}
	if r.body, err = r.text.Append(r.body[:0], length); err != nil {
		return err
	}
	text, binary := row.Value{Kind: row.Text, Data: r.body}, row.Value{}
	if !utf8.Valid(r.body) {
		text, binary = row.Value{Kind: row.Null}, row.Value{Kind: row.Bytes, Data: r.body}
	}
	r.row.Values[fieldBody], r.row.Values[fieldBinary] = text, binary
	return r.checkEnd()
}
