package tuskless

import (
	"example.com/tuskless/input"
	"example.com/tuskless/output"
)

// Generic code is compiled in the package that uses it, and can inline our internal
// packages' functions there only if this package has inlined them somewhere. This
// job never runs: it has the compiler do so, which spares each record several calls.
var _ = func() {
	_, _ = (&Job[int64, []byte]{
		Input:  Read(nil, input.Text{}),
		Output: Write(output.Text[int64, []byte]{}, ""),
	}).compile()
}
