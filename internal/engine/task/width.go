package task

import (
	"context"
	"slices"

	"example.com/tuskless/internal/shuffle"
)

// Width returns how many threads one attempt uses. If a stage has so few tasks that
// threads would idle, several work on each. As many tasks as can run side by side
// do so, since each file has steps that only one thread can take.
func (r *Runner) Width(s *Stage) int {
	if r.WidthAlone(s) == 1 {
		return 1
	}
	return widthFor(r.MaxRunning(s), s.Tasks, r.largestTask(s))
}

// WidthAlone is the width of an attempt that has the process to itself.
func (r *Runner) WidthAlone(s *Stage) int {
	if s.Stateless && s.CreateStream != nil && s.Tasks < 2*r.budget.threads {
		return r.MaxRunning(s)
	}
	return 1
}

// widthFor returns the least width at which tasks end about as soon as if all threads
// were always busy. The unit of time is what one thread takes for a task of the mean size.
func widthFor(threads, tasks int, largest float64) int {
	const tolerated = 1.15
	for atOnce := min(tasks, threads); atOnce > 1; atOnce-- {
		width, rounds := threads/atOnce, (tasks+atOnce-1)/atOnce
		if time := (float64(rounds-1) + largest) / float64(width); time <= tolerated*float64(tasks)/float64(threads) {
			return width
		}
	}
	return threads
}

// largestTask returns the size of the largest task over that of the mean, or as if one
// had all, where it would take many reads to know.
func (r *Runner) largestTask(s *Stage) float64 {
	outputs := slices.Concat(s.Inputs...)
	if s.Spans != nil || s.ReadsFiles { // these were cut to be even
		return 1
	} else if s.Tasks == 1 || slices.ContainsFunc(outputs, func(out Output) bool { return out.File != "" }) {
		return float64(s.Tasks)
	}
	runs := r.open(context.Background(), outputs)
	var total, largest int64
	for partition := range s.Tasks {
		_, bytes, _ := shuffle.Size(runs, partition) // the task meets any error itself
		total, largest = total+bytes, max(largest, bytes)
	}
	return float64(largest) * float64(s.Tasks) / float64(max(total, 1))
}
