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
	const keyAndControl = 24 // in a map, which may be only half full
	at := here()
	d.p.fail(at, ordered.CheckKey[K]())
	value := fetch(d, 2*(keyAndControl+reflect.TypeFor[V]().Size()))
	if d.p.err != nil {
		return nil, d.p.err
	}
	t := &Table[K, V]{value: value, encoders: sync.Pool{New: func() any { return ordered.KeyEncoder[K]() }}}
	t.load = sync.OnceValues(func() (map[string]V, error) {
		entries := make(map[string]V, value.Records)
		decode, encodeKey, text := ordered.OwningDecoder[Pair[K, V]](), ordered.KeyEncoder[K](), ordered.OwningDecoder[string]()
		var refused error
		err := value.Take(func(record []byte) {
			p, count := decode(record), len(entries)
			if entries[text(encodeKey(p.Key))] = p.Value; len(entries) == count && refused == nil {
				refused = fmt.Errorf("the key %s comes twice: use GroupByKey or Combine first", typed.QuoteKey(p.Key))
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
