// Package progress holds what a job tells about itself: events while it runs,
// and counters at its end.
package progress

import (
	"cmp"
	"maps"
	"slices"
)

// A Name identifies a counter.
type Name struct{ Group, Counter string }

// The groups of the engine's own counters. All but the last are spelled as in
// Hadoop's log, trailing spaces included.
const (
	FrameworkGroup  = "Map-Reduce Framework"
	JobGroup        = "Job Counters "
	FileInputGroup  = "File Input Format Counters "
	FileOutputGroup = "File Output Format Counters "
	// TusklessGroup counts what Hadoop passes over in silence.
	TusklessGroup = "Tuskless"
)

// The engine's own counters.
var (
	MapInputRecords      = Name{FrameworkGroup, "Map input records"}
	MapSkippedRecords    = Name{FrameworkGroup, "Map skipped records"}
	MapOutputRecords     = Name{FrameworkGroup, "Map output records"}
	MapOutputBytes       = Name{FrameworkGroup, "Map output bytes"}
	MaterializedBytes    = Name{FrameworkGroup, "Map output materialized bytes"}
	CombineInputRecords  = Name{FrameworkGroup, "Combine input records"}
	CombineOutputRecords = Name{FrameworkGroup, "Combine output records"}
	SpilledRecords       = Name{FrameworkGroup, "Spilled Records"}
	ReduceShuffleBytes   = Name{FrameworkGroup, "Reduce shuffle bytes"}
	ReduceInputGroups    = Name{FrameworkGroup, "Reduce input groups"}
	ReduceInputRecords   = Name{FrameworkGroup, "Reduce input records"}
	ReduceOutputRecords  = Name{FrameworkGroup, "Reduce output records"}

	LaunchedMaps    = Name{JobGroup, "Launched map tasks"}
	LaunchedReduces = Name{JobGroup, "Launched reduce tasks"}
	FailedMaps      = Name{JobGroup, "Failed map tasks"}
	FailedReduces   = Name{JobGroup, "Failed reduce tasks"}

	BytesRead    = Name{FileInputGroup, "Bytes Read"}
	BytesWritten = Name{FileOutputGroup, "Bytes Written"}

	// LongLinesDropped counts lines over the job's own limit on line length.
	LongLinesDropped = Name{TusklessGroup, "Long lines dropped"}
	// ReusedTasks counts the tasks that an earlier run had done.
	ReusedTasks = Name{TusklessGroup, "Tasks reused"}
	// ReusedBytes measures the input that those tasks had read.
	ReusedBytes = Name{TusklessGroup, "Input bytes reused"}
	// UnreadRecords counts input that a mapper or reducer did not take.
	UnreadRecords = Name{TusklessGroup, "Unread input records"}
)

// BuiltIn reports whether the counter is the engine's and not the user's.
func (n Name) BuiltIn() bool {
	switch n.Group {
	case FrameworkGroup, JobGroup, FileInputGroup, FileOutputGroup, TusklessGroup:
		return true
	}
	return false
}

// Counters are totals over one successful attempt of each task.
type Counters map[Name]int64

// Get returns a counter's value, or zero if no task touched it.
func (c Counters) Get(group, counter string) int64 { return c[Name{group, counter}] }

// Add adds all of other's counters to c.
func (c Counters) Add(other Counters) {
	for name, amount := range other {
		c[name] += amount
	}
}

// Names returns the counters' names, sorted by group and then by counter.
func (c Counters) Names() []Name {
	return slices.SortedFunc(maps.Keys(c), func(a, b Name) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Counter, b.Counter))
	})
}
