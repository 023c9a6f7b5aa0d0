package csv

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/transform"

	"example.com/tuskless/format/row"
	"example.com/tuskless/output"
)

// An Appender spells rows as lines of CSV, which [Rows] and other programs read back
// as the same cells. The zero value uses commas.
type Appender struct {
	// Delimiter and Quotes are as in [Rows].
	Delimiter rune
	Quotes    Quotes
}

// AppendHeader appends a line of names.
func (a Appender) AppendHeader(dst []byte, names []string) ([]byte, error) {
	for i, name := range names {
		// Unquoted, these could pass for a sign of the file's delimiter or encoding.
		misleading := strings.ContainsAny(name, separators) ||
			i == 0 && (name == "" && len(names) == 1 || strings.HasPrefix(name, byteOrderMark) || strings.EqualFold(name, "sep="))
		var ok bool
		if dst, ok = a.endCell(append(dst, name...), len(dst), misleading); !ok {
			return dst, fmt.Errorf("the name %q %w", name, errNeedsQuotes)
		}
	}
	return endLine(dst, len(names)), nil
}

// AppendRow appends a line of values, each as [row.AppendText] spells it.
func (a Appender) AppendRow(dst []byte, r row.Row) ([]byte, error) {
	for i := range r.Values {
		start := len(dst)
		if value := &r.Values[i]; value.Kind == row.Cell || value.Kind == row.Text {
			dst = append(dst, value.Data...)
		} else {
			dst = row.AppendText(dst, *value)
		}
		// A line with only this cell could pass for a blank one, or for several cells.
		misleading := len(r.Values) == 1 && (len(dst) == start || bytes.ContainsAny(dst[start:], separators))
		var ok bool
		if dst, ok = a.endCell(dst, start, misleading); !ok {
			return dst, fmt.Errorf("a value of %q %w", r.Names[i], errNeedsQuotes)
		}
	}
	return endLine(dst, len(r.Values)), nil
}

var errNeedsQuotes = errors.New("cannot be written with --quotes no: it holds the delimiter or a line break, or would be a blank line")

// endCell quotes the cell dst[start:] if it must or should, and adds the delimiter.
func (a Appender) endCell(dst []byte, start int, should bool) (_ []byte, ok bool) {
	delimiter, quotes, must := byte(cmp.Or(a.Delimiter, ',')), 0, should && len(dst) == start
	for _, c := range dst[start:] {
		if c == delimiter || c <= '"' && endsRow(c) {
			must = true
		} else if c == '"' {
			quotes++
		}
	}
	if a.Quotes == QuotesNo {
		return append(dst, delimiter), !must
	}
	if must || should || quotes > 0 {
		dst = quote(dst, start, quotes)
	}
	return append(dst, delimiter), true
}

// quote works in place on dst[start:], which holds the given number of quotes.
func quote(dst []byte, start, quotes int) []byte {
	from := len(dst)
	dst = append(dst, make([]byte, quotes+2)...)
	dst[len(dst)-1] = '"'
	for to := len(dst) - 1; quotes > 0; {
		from, to = from-1, to-1
		if dst[to] = dst[from]; dst[to] == '"' {
			to, quotes = to-1, quotes-1
			dst[to] = '"'
		}
	}
	copy(dst[start+1:], dst[start:from])
	dst[start] = '"'
	return dst
}

// endLine turns the delimiter after a line's last cell into a line feed.
func endLine(dst []byte, cells int) []byte {
	if cells > 0 {
		dst[len(dst)-1] = '\n'
	}
	return dst
}

// A writer fills one part file.
type writer struct {
	Appender
	file    io.WriteCloser
	encoder *transform.Writer // nil for UTF-8
	pending []byte
}

func (o options) create(ctx context.Context, part output.Part, schema row.Schema) (output.Writer[row.Row, struct{}], error) {
	w := &writer{Appender: Appender{rune(o.delimiter), o.quotes}}
	var err error
	if w.pending, err = w.AppendHeader(nil, schema.Names()); err != nil {
		return nil, err
	}
	if o.delimiter == '\t' {
		part.Name += ".tsv"
	} else {
		part.Name += ".csv"
	}
	if w.file, err = part.Create(ctx); err != nil {
		return nil, err
	}
	if o.encoding != nil {
		w.encoder = transform.NewWriter(w.file, o.encoding.NewEncoder())
	}
	return w, nil
}

func (w *writer) Write(r row.Row, _ struct{}) error {
	if len(r.Values) == 0 {
		return errors.New("a row with no fields cannot be written as CSV")
	}
	pending, err := w.AppendRow(w.pending, r)
	if err != nil {
		return err
	}
	if w.pending = pending; len(pending) < bufferSize {
		return nil
	}
	return w.flush()
}

func (w *writer) flush() (err error) {
	if w.encoder != nil {
		_, err = w.encoder.Write(w.pending)
	} else {
		_, err = w.file.Write(w.pending)
	}
	w.pending = w.pending[:0]
	return err
}

func (w *writer) Close() error {
	err := w.flush()
	if w.encoder != nil {
		err = cmp.Or(err, w.encoder.Close())
	}
	return cmp.Or(err, w.file.Close())
}
