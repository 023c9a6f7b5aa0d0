package flow

import (
	"cmp"
	"fmt"
	"reflect"
	"sync"

	"example.com/tuskless/flow/agg"
	"example.com/tuskless/internal/engine"
	"example.com/tuskless/internal/engine/task"
	"example.com/tuskless/internal/shuffle/ordered"
	"example.com/tuskless/internal/typed"
)

// Collect runs the steps that d needs, and returns its records. It refuses more
// than an eighth of the job's memory.
func Collect[T any](d *Dataset[T]) ([]T, error) {
	value := fetch(d, reflect.TypeFor[T]().Size())
	if d.p.err != nil {
		return nil, d.p.err
	}
	var all []T
	value.Use()
	decode := ordered.OwningDecoder[T]()
	d.p.fail(here(), value.Take(func(record []byte) { all = append(all, decode(record)) }))
	value.Release() // the slice is the user's
	return all, d.p.err
}

// Reduce runs the steps that d needs, and returns the aggregate of all its
// records, or the zero R if there are none.
func Reduce[T, A, R any](d *Dataset[T], a agg.Aggregate[T, A, R]) (result R, err error) {
	all, err := Collect(Combine(KeyBy(d, func(T) struct{} { return struct{}{} }), a))
	if len(all) > 0 {
		result = all[0].Value
	}
	return result, err
}

// Count runs the steps that d needs, and returns the number of its records.
func Count[T any](d *Dataset[T]) (int64, error) { return Reduce(d, agg.Count[T]()) }

// fetch brings d's records to this process, where each will take overhead bytes besides its own.
func fetch[T any](d *Dataset[T], overhead uintptr) (value *engine.Value) {
	if stages := numberedStages(d); d.p.err == nil {
		value, d.p.err = d.p.driver.Fetch(stages, here().String(), int64(overhead))
	}
	return value
}

// A Table holds a small dataset in each process, for the functions of later steps to look up.
type Table[K, V any] struct {
	value    *engine.Value // holds the table's share of the memory
	load     func() (map[string]V, error)
	encoders sync.Pool
}

// Broadcast runs the steps that d needs, and returns its pairs as a table. A join
// with that needs no shuffle. No key may come twice; [GroupByKey] sees to that.
// All tables in use together may take an eighth of the job's memory.
func Broadcast[K, V any](d *Dataset[Pair[K, V]]) (*Table[K, V], error) {
	return broadcast(d, entrySize[V](), func(_ V, found bool, p Pair[K, V]) (V, error) {
		if found {
			return p.Value, fmt.Errorf("the key %s comes twice: use GroupByKey or Combine first", typed.QuoteKey(p.Key))
		}
		return p.Value, nil
	})
}

// BroadcastIfSmall is like [Broadcast], but gives each key all its values, in order. If they
// would not fit, the table is nil. A later [Join] with d then uses the shuffle that measured it.
func BroadcastIfSmall[K, V any](d *Dataset[Pair[K, V]]) (*Table[K, []V], error) {
	p, measured, overhead := d.p, d.shuffled, entrySize[[]V]()+reflect.TypeFor[V]().Size()
	if measured == nil {
		measured = shuffleAgain(d)
		d.shuffled = measured
	}
	fits := false
	if p.err == nil {
		const numbering = 16 // of each record that is fetched
		fits, p.err = p.driver.Fits(measured.segments[0].inputs[0], here().String(), int64(overhead)+numbering)
	}
	if !fits {
		return nil, p.err
	}
	return broadcast(measured, overhead, func(values []V, _ bool, p Pair[K, V]) ([]V, error) { return append(values, p.Value), nil })
}

// entrySize is what a map takes for a key and a V, when it is least full.
func entrySize[V any]() uintptr {
	const keyAndControl = 24
	return 2 * (keyAndControl + reflect.TypeFor[V]().Size())
}

// broadcast makes a table in which add joins each pair to its key's entry.
func broadcast[K, V, E any](d *Dataset[Pair[K, V]], overhead uintptr, add func(entry E, found bool, p Pair[K, V]) (E, error)) (*Table[K, E], error) {
	at := here()
	d.p.fail(at, ordered.CheckKey[K]())
	value := fetch(d, overhead)
	if d.p.err != nil {
		return nil, d.p.err
	}
	t := &Table[K, E]{value: value, encoders: sync.Pool{New: func() any { return ordered.KeyEncoder[K]() }}}
	t.load = sync.OnceValues(func() (map[string]E, error) {
		entries := make(map[string]E, value.Records)
		decode, encodeKey, text := ordered.OwningDecoder[Pair[K, V]](), ordered.KeyEncoder[K](), ordered.OwningDecoder[string]()
		var refused error
		err := value.Take(func(record []byte) {
			if p := decode(record); refused == nil {
				key := text(encodeKey(p.Key))
				entry, found := entries[key]
				entries[key], refused = add(entry, found, p)
			}
		})
		return entries, cmp.Or(err, refused)
	})
	if !value.IsReplayed() { // a worker loads only the tables that its stage uses
		_, err := t.load()
		d.p.fail(at, err)
	}
	return t, d.p.err
}

// Get returns a key's value. Many goroutines may call it, and all get the same value, so none may change that.
func (t *Table[K, V]) Get(key K) (value V, ok bool) {
	t.value.Use()
	entries, err := t.load()
	if err != nil {
		panic(task.Permanent(err)) // which fails the task, and blames no record
	}
	encode := t.encoders.Get().(func(K) []byte)
	value, ok = entries[string(encode(key))]
	t.encoders.Put(encode)
	return value, ok
}
