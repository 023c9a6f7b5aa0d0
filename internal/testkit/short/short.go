// Package short trims tests under -short. That is how CI runs the race detector,
// which makes them ten to thirty times slower. A plain run does all of the work.
package short

import "testing"

const factor = 8

// Count returns how many of n cases to run.
func Count[N int | uint64](n N) N {
	if testing.Short() {
		return (n + factor - 1) / factor
	}
	return n
}

// Stride returns the step of a sweep that would otherwise visit every place.
func Stride() int {
	if testing.Short() {
		return factor - 1 // odd, so that it meets both halves of a pair such as write and close
	}
	return 1
}

// Skip leaves out a slow test that shows the race detector nothing new.
func Skip(t *testing.T) {
	if testing.Short() {
		t.Skip("slow, and shows the race detector nothing new")
	}
}
