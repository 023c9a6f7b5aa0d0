package warc

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"time"
	"unicode/utf8"

	"example.com/tuskless/format/internal/frames"
	"example.com/tuskless/format/row"
)

// A record is a line such as "WARC/1.1", lines of "Name: value", an empty line, as many
// bytes as Content-Length says, and two line ends. See ISO 28500.
const (
	magic = "WARC/"

	maxHeaderSize  = 256 << 10
	maxHeaderLines = 1000
)

var (
	errNoRecord   = errors.New("no WARC record starts here: the line is not like WARC/1.0")
	errLongHeader = fmt.Errorf("a record's header is over the limit of 256 KiB or %d lines", maxHeaderLines)
)

// A header is the part of a record before its body.
type header struct {
	text    []byte // names and values, end to end
	entries []entry
	length  int64 // of the body

	line, joined []byte // scratch space
}

// An entry is a name, text[start:middle], and its value, text[middle:end].
type entry struct{ start, middle, end int }

func (h *header) name(e entry) []byte  { return h.text[e.start:e.middle] }
func (h *header) value(e entry) []byte { return h.text[e.middle:e.end:e.end] }

func (h *header) read(from *frames.Reader) error {
	h.text, h.entries = h.text[:0], h.entries[:0]
	start, err := from.Peek(len(magic))
	if string(start) != magic[:len(start)] {
		return errNoRecord
	} else if err != nil {
		return frames.Unexpected(err)
	}
	limit := from.Offset() + maxHeaderSize
	for lines := range maxHeaderLines {
		line, err := h.readLine(from, limit)
		switch {
		case err != nil:
			return err
		case lines == 0:
			if len(line) == len(magic) || len(bytes.Trim(line[len(magic):], "0123456789.")) > 0 {
				return errNoRecord
			}
		case len(line) == 0:
			return h.findLength()
		default:
			if err := h.add(line); err != nil {
				return err
			}
		}
	}
	return errLongHeader
}

// readLine returns a line that ends by the offset limit, without its CRLF or LF.
func (h *header) readLine(from *frames.Reader, limit int64) ([]byte, error) {
	for h.line = h.line[:0]; ; {
		part, err := from.ReadSlice('\n')
		if from.Offset() > limit {
			return nil, errLongHeader
		}
		if h.line = append(h.line, part...); !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.TrimRight(h.line, "\r\n"), frames.Unexpected(err)
		}
	}
}

func (h *header) add(line []byte) error {
	const blanks = " \t"
	if continues := line[0] == ' ' || line[0] == '\t'; continues && len(h.entries) > 0 {
		last, more := &h.entries[len(h.entries)-1], bytes.Trim(line, blanks)
		if last.end > last.middle && len(more) > 0 {
			h.text = append(h.text, ' ')
		}
		h.text = appendUTF8(h.text, more)
		last.end = len(h.text)
		return nil
	}
	name, value, ok := bytes.Cut(line, []byte(":"))
	if !ok {
		return fmt.Errorf("a line of a record's header has no colon: %.40q", line)
	}
	e := entry{start: len(h.text)}
	h.text = appendUTF8(h.text, bytes.Trim(name, blanks))
	e.middle = len(h.text)
	h.text = appendUTF8(h.text, bytes.Trim(value, blanks))
	e.end = len(h.text)
	h.entries = append(h.entries, e)
	return nil
}

// appendUTF8 writes each byte that is not UTF-8 as a URI would, like %E9. Crawlers do
// store such URIs.
func appendUTF8(dst, text []byte) []byte {
	if utf8.Valid(text) {
		return append(dst, text...)
	}
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			dst = fmt.Appendf(dst, "%%%02X", text[0])
		} else {
			dst = append(dst, text[:size]...)
		}
		text = text[size:]
	}
	return dst
}

func (h *header) findLength() error {
	value := h.get("Content-Length")
	if value.IsNull() {
		return errors.New("a record has no Content-Length")
	}
	length, err := strconv.ParseUint(string(value.Data), 10, 63)
	if err != nil {
		return fmt.Errorf("a record's Content-Length is not a length: %.40q", value.Data)
	}
	h.length = int64(length)
	return nil
}

func sameName(a, b []byte) bool { return len(a) == len(b) && bytes.EqualFold(a, b) }

// get returns the first value that has the name, in any case, or null.
func (h *header) get(name string) row.Value {
	for _, e := range h.entries {
		if sameName(h.name(e), []byte(name)) {
			return row.Value{Kind: row.Text, Data: h.value(e)}
		}
	}
	return row.Value{Kind: row.Null}
}

// uri drops the angle brackets that WARC 1.0's grammar asks for, and few writers give.
func (h *header) uri() row.Value {
	uri := h.get("WARC-Target-URI")
	if last := len(uri.Data) - 1; last > 0 && uri.Data[0] == '<' && uri.Data[last] == '>' {
		uri.Data = uri.Data[1:last]
	}
	return uri
}

func (h *header) date() (row.Value, error) {
	text := h.get("WARC-Date")
	if len(text.Data) == 0 {
		return row.Value{Kind: row.Null}, nil
	}
	var date time.Time
	if date.UnmarshalText(text.Data) == nil {
		return row.TimeValue(date), nil
	}
	for _, layout := range [...]string{"2006-01-02T15:04Z07:00", time.DateOnly, "2006-01", "2006"} { // WARC 1.1 allows these
		if date, err := time.Parse(layout, string(text.Data)); err == nil {
			return row.TimeValue(date), nil
		}
	}
	return text, fmt.Errorf("a record's WARC-Date is not a date: %.40q", text.Data)
}

// appendJSON appends an object in which each name comes once.
func (h *header) appendJSON(dst []byte) []byte {
	var repeats [maxHeaderLines]bool
	separator := byte('{')
	for i, e := range h.entries {
		if repeats[i] {
			continue
		}
		h.joined = append(h.joined[:0], h.value(e)...)
		for j := i + 1; j < len(h.entries); j++ {
			if later := h.entries[j]; sameName(h.name(e), h.name(later)) {
				h.joined, repeats[j] = append(append(h.joined, ", "...), h.value(later)...), true
			}
		}
		dst, _ = row.AppendJSON(append(dst, separator), row.Value{Kind: row.Text, Data: h.name(e)}) // text cannot fail
		dst, _ = row.AppendJSON(append(dst, ':'), row.Value{Kind: row.Text, Data: h.joined})
		separator = ','
	}
	return append(dst, '}')
}
