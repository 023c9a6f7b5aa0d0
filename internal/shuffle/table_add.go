package shuffle

import (
	"cmp"
	"hash/maphash"
	"sync/atomic"

	"example.com/tuskless/internal/hadoop/writable"
	"example.com/tuskless/internal/shuffle/ordered"
)

// A Gate is how a table's [Adder] reaches its attempt, in a form that costs no call for a record.
type Gate struct {
	Attention *atomic.Bool // if it is set, Attend says whether to go on
	Attend    func() bool
	Fail      func(error) // ignores nil
	Crowded   func()      // two goroutines were seen to add at once
}

// openGate is for a table that has no attempt. It keeps the first error in err.
func openGate(err *error) Gate {
	return Gate{Attention: new(atomic.Bool), Fail: func(e error) { *err = cmp.Or(*err, e) }, Crowded: func() {}}
}

// Adder returns the function that folds a value into its key's. A mapper calls it with
// nothing between them, since each call on a record's way costs a tenth of the whole.
//
//go:noinline
func Adder[K string | []byte, V any](t *Table[V], gate Gate) func(key K, value V) {
	t.gate = gate
	return func(key K, value V) {
		t := t // loaded once
		window := peek(key)
		if len(key) > inlineKey || window == nil || t.busy || t.gate.Attention.Load() {
			t.addSlowly(ordered.View(key), value)
			return
		}
		t.busy = true
		hi, lo := maskedWords(window, len(key))
		lo |= uint64(len(key) + 1)
		t.keyBytes += int64(len(key))
		i := uint(t.waiting) % maxBatch
		s := &t.batch[i] // a literal would be built on the stack, and its copy would stall
		s.hi, s.lo, s.value, t.hashes[i] = hi, lo, value, t.hasher.short(hi, lo)
		if t.waiting++; t.waiting >= t.batchSize {
			t.gate.Fail(t.drain())
		}
		t.busy = false
	}
}

func (t *Table[V]) addSlowly(key []byte, value V) {
	if t.busy {
		t.gate.Crowded()
		return
	}
	if t.gate.Attention.Load() && !t.gate.Attend() {
		return
	}
	t.busy = true
	t.keyBytes += writable.TextSize(key) - 1
	if err := t.stage(key, &value); err != nil {
		t.gate.Fail(err)
	}
	t.busy = false
}

// stage puts any record in the batch, or else passes it on.
func (t *Table[V]) stage(key []byte, value *V) error {
	size, isLong := 4+len(key), len(key) > inlineKey
	if isLong && len(t.staged)+size > cap(t.staged) {
		if err := t.drain(); err != nil {
			return err
		}
	}
	if isLong && (t.resting > 0 || size > cap(t.staged)) {
		// Neither the batch nor the slots hold this key, so its values stay in order.
		t.resting = max(t.resting-1, 0)
		t.taken++
		t.passed++
		return t.pass(key, *value)
	}
	s := &t.batch[t.waiting]
	if isLong {
		s.hi, s.lo = maphash.Bytes(t.hasher.longSeed, key), storeKey(&t.staged, key)|stagedMark
	} else {
		s.hi, s.lo = firstWords(key)
		s.lo |= uint64(len(key) + 1)
	}
	s.value, t.hashes[t.waiting] = *value, t.hasher.hash(s.hi, s.lo)
	if t.waiting++; t.waiting >= t.batchSize {
		return t.drain()
	}
	return nil
}
