package monitor

import (
	"fmt"

	"example.com/tuskless/progress"
)

// Limits on counters, so that a key used as a name cannot fill the memory.
const (
	maxCounters    = 10_000
	maxCounterName = 1024
)

// Count adds to a counter, unless it is a new one that passes a limit.
func Count(counters progress.Counters, name progress.Name, amount int64) error {
	value, known := counters[name]
	switch {
	case known || name.BuiltIn():
	case len(name.Group)+len(name.Counter) > maxCounterName:
		return fmt.Errorf("counter %.40q in group %.40q: the two names are over the limit of %d bytes",
			name.Counter, name.Group, maxCounterName)
	case len(counters) >= maxCounters && countOwn(counters) >= maxCounters:
		return fmt.Errorf("counter %q in group %q is past the limit of %d counters: emit such data as records",
			name.Counter, name.Group, maxCounters)
	}
	counters[name] = value + amount
	return nil
}

// countOwn returns how many counters are not built in.
func countOwn(counters progress.Counters) (own int) {
	for name := range counters {
		if !name.BuiltIn() {
			own++
		}
	}
	return own
}
