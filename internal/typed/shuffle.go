package typed

import (
	"cmp"
	"reflect"

	"example.com/tuskless/internal/engine/task"
	"example.com/tuskless/internal/hadoop/writable"
	"example.com/tuskless/internal/shuffle"
	"example.com/tuskless/internal/shuffle/ordered"
	"example.com/tuskless/progress"
)

// A Shuffle says how records of K and V cross from one stage to the next.
type Shuffle[K, V any] struct {
	Keys[K]
	// Fold combines values before the shuffle, in groupings that depend on threads and memory.
	Fold func(a, b V) V
	// Combine shrinks sorted records before the shuffle, in place of a Fold.
	Combine func(a *task.Attempt, sorted *shuffle.Stream, emit func(K, V)) error
}

// Check refuses types that have no encoding.
func (s *Shuffle[K, V]) Check() error { return cmp.Or(ordered.CheckKey[K](), ordered.Check[V]()) }

// Spec is for [task.Code].
func (s *Shuffle[K, V]) Spec(a *task.Attempt, partitions int, cuts [][]byte) shuffle.Spec {
	spec := shuffle.Spec{Partitions: partitions, Partition: s.partitioner(partitions, cuts)}
	switch {
	case s.Combine != nil:
		spec.Combine = func(sorted *shuffle.Stream, out *shuffle.Collector) error {
			a.Fail(s.Combine(a, sorted, s.sortingEmitter(a, out.Add).emit))
			return a.Err()
		}
	case s.Fold != nil && !s.foldsInTable():
		spec.Combine = func(sorted *shuffle.Stream, out *shuffle.Collector) error { return s.foldSorted(a, sorted, out) }
	}
	return spec
}

// Collect calls run with a function that adds a record to a task's output.
func (s *Shuffle[K, V]) Collect(a *task.Attempt, to task.Target, run func(emit func(K, V)) error) error {
	var e *emitter[K, V]
	switch {
	case to.Trial != nil:
		encode := s.encoder()
		return run(func(key K, _ V) { to.Trial(encode(key)) })
	case s.foldsInTable():
		e = s.foldingEmitter(a, to.Collector)
	default:
		tally := shuffle.NewTally(to.Collector)
		e = s.sortingEmitter(a, tally.Add)
		e.flush = tally.Flush
	}
	if err := cmp.Or(run(e.emit), a.Err()); err != nil {
		return err
	}
	if countOutput(a, e.records); a.Plan().ReadsFiles {
		a.Count(progress.MapOutputBytes, e.bytes)
	}
	return e.flush()
}

// An emitter takes records into the shuffle.
type emitter[K, V any] struct {
	emit  func(K, V)
	flush func() error
	// bytes is the size that Hadoop would give the records.
	records, bytes int64
}

// foldsInTable reports whether values are combined by hashing, and not by sorting.
func (s *Shuffle[K, V]) foldsInTable() bool { return s.Fold != nil && ordered.IsSmall[V]() }

func (s *Shuffle[K, V]) foldingEmitter(a *task.Attempt, collector *shuffle.Collector) *emitter[K, V] {
	table := shuffle.NewTable(collector, s.Fold, ordered.Appender[V]())
	e := &emitter[K, V]{flush: table.Flush}
	valueSize := int64(reflect.TypeFor[V]().Size())
	s.setEmit(e, func(key []byte, value V) {
		if a.Proceed() {
			e.records++
			e.bytes += writable.TextSize(key) + valueSize
			if err := table.Add(key, value); err != nil {
				a.Fail(err)
			}
		}
	})
	return e
}

func (s *Shuffle[K, V]) sortingEmitter(a *task.Attempt, add func(key, value []byte) error) *emitter[K, V] {
	e := new(emitter[K, V])
	addEncoded := func(key, value []byte) {
		if a.Proceed() {
			e.records++
			e.bytes += writable.TextSize(key) + writable.TextSize(value)
			if err := add(key, value); err != nil {
				a.Fail(err)
			}
		}
	}
	direct, valueIsBytes := any(addEncoded).(func([]byte, V))
	if !valueIsBytes {
		encode := ordered.Encoder[V]()
		direct = func(key []byte, value V) { addEncoded(key, encode(value)) }
	}
	s.setEmit(e, direct)
	return e
}

// setEmit puts the key's encoder in front of add, unless it has nothing to do.
func (s *Shuffle[K, V]) setEmit(e *emitter[K, V], add func([]byte, V)) {
	encode := s.encoder()
	direct, keyIsBytes := any(add).(func(K, V))
	viewing, keyIsString := any(func(key string, value V) { add(ordered.View(key), value) }).(func(K, V))
	switch {
	case s.SortKey != nil:
		e.emit = func(key K, value V) {
			encoded := encode(key)
			e.bytes += writable.TextSize(ordered.SkipTerminated(encoded)) - writable.TextSize(encoded)
			add(encoded, value)
		}
	case keyIsBytes:
		e.emit = direct
	case keyIsString:
		e.emit = viewing
	default:
		e.emit = func(key K, value V) { add(encode(key), value) }
	}
}

// foldSorted folds the values of each key of a sorted buffer, whose keys stay where they
// are. A key with many bytes of values gets several records, so that a value which grows
// as it is folded, such as a set, stays below the limit for a record.
func (s *Shuffle[K, V]) foldSorted(a *task.Attempt, sorted *shuffle.Stream, out *shuffle.Collector) error {
	decode, encode := ordered.OwningDecoder[V](), ordered.Encoder[V]() // Fold may return, or append to, what it gets
	limit := a.InputEnv().MaxRecord
	for more := sorted.Next(); more && a.Proceed(); {
		key, value := sorted.Key(), decode(sorted.Value())
		room := (limit-len(key))/4 - len(sorted.Value()) // a folded value may encode longer than its parts
		for more = sorted.Next(); more && sorted.SameKey(); more = sorted.Next() {
			if room -= len(sorted.Value()); room < 0 {
				break
			}
			value = s.Fold(value, decode(sorted.Value()))
		}
		a.Fail(out.Add(key, encode(value)))
	}
	return a.Err()
}
