package task

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
)

// Guard calls f, and turns a panic into an error.
func Guard(f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = Panicked(value)
		}
	}()
	return f()
}

// Panicked returns the error for a recovered value. Called while the panic
// unwinds, it lists the calls that led there, up to the engine's.
func Panicked(value any) error {
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	var stack strings.Builder
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if strings.Contains(frame.Function, "tuskless/internal/engine") {
			break
		}
		if !isOurs(frame.Function) {
			fmt.Fprintf(&stack, "\n\t%s\n\t\t%s:%d", frame.Function, frame.File, frame.Line)
		}
	}
	if err, ok := value.(error); ok {
		return fmt.Errorf("panic: %w%s", err, &stack)
	}
	return fmt.Errorf("panic: %v%s", value, &stack)
}

// isOurs reports whether a function only carries records between the user's.
func isOurs(function string) bool {
	return strings.HasPrefix(function, "runtime.") || slices.ContainsFunc([]string{".", "/flow.", "/internal/typed."},
		func(pkg string) bool { return strings.Contains(function, "/tuskless"+pkg) })
}
