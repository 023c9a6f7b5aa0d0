package tuskless

import (
	"example.com/tuskless/codec"
	"example.com/tuskless/internal/ordered"
	"example.com/tuskless/output"
)

// A Job is the parts of one MapReduce job. K and V are the types that travel
// from map to reduce. Only Input and Output are required.
//
// Tasks call a job's functions concurrently, and may run more than once. State
// belongs inside a [Mapper] or [Reducer], where it ends with the attempt.
type Job[K, V any] struct {
	// Input comes from [Map], [Read] or [Union].
	Input Input[K, V]

	// Fold combines two values of one key, the earlier one first, and must be
	// associative. The reducer then gets one value for each key. It is the
	// fastest way to combine, above all for a V that holds no pointers.
	//
	// Floats round differently in each order, so a V that holds one is folded only
	// after the shuffle, in input order. For sums, package exact is faster.
	Fold func(a, b V) V
	// Combiner shrinks sorted map output before the shuffle, where a Fold will
	// not do. Every record passes through it, but a key's records may do so in
	// several calls. It may change keys.
	Combiner Reducer[K, V, K, V]

	// Partition chooses a key's reducer, from 0 to reducers-1. The default is
	// Hadoop's hash of the key, or of its group key if there is one.
	Partition func(key K, reducers int) int
	// TotalOrder partitions by ranges of keys, so that the part files in name
	// order are one sorted whole. The ranges come from a trial run of the mapper
	// on a sample of the input.
	TotalOrder bool
	// SortKey orders keys in place of their own order, which then breaks ties.
	SortKey KeyFunc[K]
	// GroupKey puts all keys for which it is equal in one [Group]. Groups come in
	// the order of their group keys, reversed if the keys' own order starts with
	// the same thing descending.
	GroupKey KeyFunc[K]
	// GroupNeighbours keeps GroupKey from changing the order of keys, as in Hadoop:
	// a group ends wherever the group key changes, even if it comes again later.
	GroupNeighbours bool

	// Output comes from [Reduce] or [Write].
	Output Output[K, V]
	// Committer publishes the output. The default is from [output.CommitterFor].
	Committer output.Committer

	// Codecs are the job's own, for its input and output. They are tried before
	// the built-in ones.
	Codecs codec.Set

	// Ship lists local files and folders that tasks read, through [Task.Shipped].
	// For a cluster they are copied to shared storage.
	Ship []string

	// Reducers, if set, overrides [Options.Reducers].
	Reducers int
	// Stateless declares that the reducer treats each group by itself. It may
	// then run many times in a task, on ranges of keys side by side.
	Stateless bool
	// KeepSplits cuts the input only as the settings say. Without it a job with
	// reducers cuts finely enough to keep all threads busy.
	KeepSplits bool

	// Cleanup runs in each process that built the job, after its last task.
	Cleanup func()
}

// MapOnly, as a number of reducers, writes each split's map output to a part
// file of its own, unsorted and uncombined.
const MapOnly = -1

// A KeyFunc appends to dst the bytes that stand for key when keys are compared
// with [bytes.Compare]. The engine calls the outer function once for each
// goroutine, so the inner one may keep buffers. [By] makes most of them.
type KeyFunc[K any] func() func(dst []byte, key K) []byte

// By returns a [KeyFunc] that compares what part takes from each key. S is any
// type that can be a key.
func By[K, S any](part func(key K) S) KeyFunc[K] {
	return func() func([]byte, K) []byte {
		encode := ordered.KeyAppender[S]()
		return func(dst []byte, key K) []byte { return encode(dst, part(key)) }
	}
}
