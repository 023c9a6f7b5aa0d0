// Package console tells a person what a job does and how it ended.
package console

import (
	"example.com/tuskless"
	"example.com/tuskless/progress"
)

// StandardOutput is the output of a job whose records are printed.
const StandardOutput = "-"

// A Printer shows one run: a job, or several in turn. Its methods are called
// one at a time.
type Printer interface {
	Event(event progress.Event)
	// Finish comes last, also if no job started. It shows the error, if any.
	Finish(result tuskless.Result, err error)
}

// Quiet returns a printer that passes on only warnings, failures and an error.
func Quiet(printer Printer) Printer { return quiet{printer} }

type quiet struct{ Printer }

func (q quiet) Event(event progress.Event) {
	switch event.(type) {
	case progress.Warning, *progress.Failure:
		q.Printer.Event(event)
	}
}

func (q quiet) Finish(result tuskless.Result, err error) {
	if err != nil {
		q.Printer.Finish(result, err)
	} else {
		warnOfGaps(q, result)
	}
}

// All is a printer that passes everything to each of its own.
type All []Printer

// Event implements [Printer].
func (all All) Event(event progress.Event) {
	for _, printer := range all {
		printer.Event(event)
	}
}

// Finish implements [Printer].
func (all All) Finish(result tuskless.Result, err error) {
	for _, printer := range all {
		printer.Finish(result, err)
	}
}
