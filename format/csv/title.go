package csv

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	sampleRows    = 10
	titleHint     = "if the header is further down, pass --skip-lines with the number of lines above it"
	oneColumnHint = "if the file has one column, pass --delimiter with a character that it does not hold"
)

// refuseTitle fails if the line that was read as the header is more likely a title,
// of a kind that might not make the rows below it fail. It uses up s.
func (o options) refuseTitle(s *scanner, h header) error {
	switch {
	case o.header != nil || len(h.typed) == 0:
		return nil
	case len(h.typed) == 1 && (o.delimiter == 0 || o.delimiter == '\t'):
		return o.refuseOneColumn(s, h.typed[0])
	case len(h.typed) > 1 && slices.Max(h.typed[1:]) == "":
		return refusePaddedTitle(s)
	}
	return nil
}

// refuseOneColumn looks for a table below a header of one field: the last two rows of a
// sample have the same number of some separator.
func (o options) refuseOneColumn(s *scanner, name string) error {
	var previous, last separatorCounts
	s.rowEnds, s.row = s.rowEnds[:0], 0
	for rows := 0; rows < sampleRows; {
		var counts separatorCounts
		text, err := s.peek(func(text []byte) (length int) {
			counts, length = countSeparators(text, s.quotes)
			return length
		})
		if err != nil {
			return err
		} else if len(text) == 0 {
			break
		}
		if s.pos += len(text); !endsRow(text[0]) {
			previous, last, rows = last, counts, rows+1
		}
	}
	for which, count := range last {
		switch separator := separators[which]; {
		case count == 0 || count != previous[which]:
		case o.delimiter == 0 || o.delimiter == separator:
			return fmt.Errorf("the first line has one field, but %q cuts rows below it into %d, so it looks like a title: %s; %s",
				separator, count+1, titleHint, oneColumnHint)
		case count == strings.Count(name, string(separator)):
			return fmt.Errorf("the header has no tab, but %q cuts it and the rows into %d fields: pass that as --delimiter; %s",
				separator, count+1, oneColumnHint)
		}
	}
	return nil
}

// refusePaddedTitle looks for values below the empty cells that a spreadsheet puts
// after a title.
func refusePaddedTitle(s *scanner) error {
	for range 2 * sampleRows { // CR LF counts twice
		cells, err := s.next()
		if err != nil {
			break // the task that reads this row reports it
		}
		for column := 1; column < cells.width(); column++ {
			if len(s.value(cells, column)) > 0 {
				return errors.New("the first line names no column after the first, so it looks like a title: " + titleHint +
					"; if there is none, name the columns with --header too")
			}
		}
	}
	return nil
}
