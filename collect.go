package tuskless

import (
	"errors"
	"reflect"

	"example.com/tuskless/internal/engine"
	"example.com/tuskless/internal/ordered"
	"example.com/tuskless/internal/shuffle"
	"example.com/tuskless/internal/writable"
)

// An intake takes emitted records into the shuffle.
type intake[K, V any] struct {
	emit  func(K, V)
	flush func() error
	// bytes is the size that Hadoop would give the records.
	records, bytes int64
}

// foldsEarly reports whether map output is folded before the shuffle, where the
// grouping of values depends on threads and memory.
func (j *Job[K, V]) foldsEarly() bool { return j.Fold != nil && !ordered.HoldsFloat[V]() }

// foldsInTable reports whether map output is combined by hashing.
func (j *Job[K, V]) foldsInTable() bool { return j.foldsEarly() && ordered.IsSmall[V]() }

func (j *Job[K, V]) tableIntake(attempt *engine.Attempt, collector *shuffle.Collector) *intake[K, V] {
	table := shuffle.NewTable(collector, ordered.HoldsPointer[V](), j.Fold, ordered.Appender[V]())
	in := &intake[K, V]{flush: table.Flush}
	valueSize := int64(reflect.TypeFor[V]().Size())
	j.setEmit(in, func(key []byte, value V) {
		if attempt.Proceed() {
			in.records++
			in.bytes += writable.TextSize(key) + valueSize
			if err := table.Add(key, value); err != nil {
				attempt.Fail(err)
			}
		}
	})
	return in
}

// An adder is a collector, or a tally in front of one.
type adder func(key, value []byte) error

func (j *Job[K, V]) tallyIntake(attempt *engine.Attempt, collector *shuffle.Collector) *intake[K, V] {
	tally := shuffle.NewTally(collector)
	in := j.sortIntake(attempt, tally.Add)
	in.flush = tally.Flush
	return in
}

func (j *Job[K, V]) sortIntake(attempt *engine.Attempt, add adder) *intake[K, V] {
	in := new(intake[K, V])
	addEncoded := func(key, value []byte) {
		if attempt.Proceed() {
			in.records++
			in.bytes += writable.TextSize(key) + writable.TextSize(value)
			if err := add(key, value); err != nil {
				attempt.Fail(err)
			}
		}
	}
	direct, valueIsBytes := any(addEncoded).(func([]byte, V))
	if !valueIsBytes {
		encode := ordered.Encoder[V]()
		direct = func(key []byte, value V) { addEncoded(key, encode(value)) }
	}
	j.setEmit(in, direct)
	return in
}

// setEmit puts the key's encoder in front of add, unless it has nothing to do.
func (j *Job[K, V]) setEmit(in *intake[K, V], add func([]byte, V)) {
	encode := j.keyEncoder()
	direct, keyIsBytes := any(add).(func(K, V))
	switch {
	case j.SortKey != nil:
		in.emit = func(key K, value V) {
			encoded := encode(key)
			in.bytes += writable.TextSize(ordered.SkipTerminated(encoded)) - writable.TextSize(encoded)
			add(encoded, value)
		}
	case keyIsBytes:
		in.emit = direct
	default:
		in.emit = func(key K, value V) { add(encode(key), value) }
	}
}

// combiner returns the function that shrinks a sorted buffer, or nil.
func (j *Job[K, V]) combiner(attempt *engine.Attempt) func(*shuffle.Stream, *shuffle.Collector) error {
	combine := j.Combiner
	if j.foldsEarly() && !j.foldsInTable() {
		combine = identityReducer[K, V] // a group folds its values
	}
	if combine == nil {
		return nil
	}
	// A combiner's groups are single keys, whatever the reducer's are.
	byKey := *j
	byKey.GroupKey = nil
	return func(sorted *shuffle.Stream, out *shuffle.Collector) error {
		group := byKey.newGroup(attempt, sorted)
		defer group.release()
		attempt.Fail(combine(newContext(attempt, j.sortIntake(attempt, out.Add).emit), group.all))
		if group.skipRest(); group.place != atEnd {
			attempt.Fail(errors.New("the combiner stopped before the end of its input"))
		}
		return attempt.Err()
	}
}
