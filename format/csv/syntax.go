package csv

import (
	"bytes"
	"fmt"

	"example.com/tuskless/input"
)

// A dialect is the syntax of one file. CR and LF each end a row, so CR LF is a row's
// end and a blank line.
type dialect struct {
	delimiter byte
	quotes    Quotes // QuotesAuto only with tabs
	maxRow    int
}

func endsRow(c byte) bool { return c == '\n' || c == '\r' }

// A state is where in a row a byte falls.
type state uint8

const (
	inBareCell state = iota // first, since it is the best guess
	atRowStart
	atCellStart
	inQuotes
	afterQuote // which closes the cell, unless another follows
	states
)

// An automaton follows the syntax from byte to byte. It is the definition that
// [index] must agree with, and it finds the state at a cut and the cause of an error.
type automaton struct {
	dialect
	state  state
	offset int64 // of the next byte
	opened int64 // the offset of the last quote that opened a cell
	err    error
}

// advance moves over data, or up to a syntax error.
func (a *automaton) advance(data []byte) {
	for len(data) > 0 && a.err == nil {
		// Of a stretch with no quote, only the last byte decides the state.
		if a.state != afterQuote && a.quotes == QuotesYes {
			stretch := bytes.IndexByte(data, '"')
			if stretch < 0 {
				stretch = len(data)
			}
			if stretch > 1 {
				data, a.offset = data[stretch-1:], a.offset+int64(stretch-1)
			}
		}
		a.step(data[0])
		data = data[1:]
	}
}

func (a *automaton) step(c byte) {
	quote := c == '"' && a.quotes != QuotesNo
	switch {
	case a.state == inQuotes && a.offset-a.opened > int64(a.maxRow):
		a.err = a.quoteTooLong()
	case a.state == inQuotes && quote:
		a.state = afterQuote
	case a.state == inQuotes:
		if endsRow(c) && a.quotes == QuotesAuto {
			a.err = fmt.Errorf("the quote at offset %d opens a cell and does not close on that line: "+
				"pass --quotes yes if cells may span lines, or --quotes no if quotes are plain text", a.opened)
		}
	case endsRow(c):
		a.state = atRowStart
	case c == a.delimiter:
		a.state = atCellStart
	case a.state == afterQuote && quote:
		a.state = inQuotes
	case a.state == afterQuote:
		a.err = fmt.Errorf("the quote at offset %d opens a cell, but text follows the one that closes it at offset %d: "+
			"a quote is missing or is not doubled; pass --quotes no if quotes are plain text", a.opened, a.offset-1)
	case quote && a.state != inBareCell:
		a.state, a.opened = inQuotes, a.offset
	default:
		a.state = inBareCell
	}
	a.offset++
}

func (a *automaton) quoteTooLong() error {
	return fmt.Errorf("%w: the quote at offset %d opens a cell and is not closed within %d bytes: "+
		"close it, or pass --quotes no if quotes are plain text, or raise --memory if the cell is that long",
		input.ErrRecordTooLarge, a.opened, a.maxRow)
}
