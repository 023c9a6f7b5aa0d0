package shuffle

import (
	"bytes"
	"math"
	"math/bits"
	"slices"
)

// A hasher finds the slot where the search for a key starts.
type hasher struct{ seedHi, seedLo, slots uint64 }

func (h hasher) home(hi, lo uint64) int {
	if byte(lo) == longKey {
		lo = 0
	}
	// One wide product mixes the words, and a second spreads keys that differ in few bits.
	high, low := bits.Mul64(hi^h.seedHi, lo^h.seedLo)
	index, _ := bits.Mul64((high^low)*0x9e3779b97f4a7c15, h.slots)
	return int(index)
}

// drain moves the batch into the slots.
func (t *Table[V]) drain() error {
	records, used := t.waiting, t.used
	if records == 0 {
		return nil
	}
	batch := t.batch[:records]
	if t.pointers != nil && slices.ContainsFunc(batch, func(s slot[V]) bool { return t.pointers.anySet(&s.value) }) {
		t.bypass(batch)
	} else {
		t.foldBatch(batch)
	}
	t.waiting, t.staged = 0, t.staged[:0]
	t.taken += int64(records)
	if t.resting == math.MaxInt {
		return t.out.err
	}
	if err := t.judge(records, t.used-used); err != nil {
		return err
	}
	return t.makeRoom()
}

// bypass passes records on as they are, after all that came before them. An error stays with the collector.
func (t *Table[V]) bypass(batch []slot[V]) {
	for i, err := 0, t.empty(); i < len(batch) && err == nil; i++ {
		err = t.emitSlot(&batch[i], t.staged)
	}
}

// foldPointers is the fold of a V that has pointers. If one comes to be set, the
// slot's value is passed on, and the new one takes its place.
func (t *Table[V]) foldPointers(s *slot[V], value V) {
	if folded := t.fold(s.value, value); !t.pointers.anySet(&folded) {
		s.value = folded
		return
	}
	_ = t.emitSlot(s, t.keys) // an error stays with the collector
	s.value = value
}

// foldBatch goes over the records in passes, so that their cache misses overlap
// and only a probe has a branch to mispredict.
func (t *Table[V]) foldBatch(batch []slot[V]) {
	var homes [maxBatch]uint32
	slots, hasher := t.slots, t.hasher
	for i := range batch {
		homes[i] = uint32(hasher.home(batch[i].hi, batch[i].lo))
	}
	prefetchEach(&slots[0].hi, sizeOf[slot[V]](), homes[:len(batch)])

	// All records of a key are at home, or all away, so its values stay in order.
	var found [maxBatch / 64]uint64
	var away [maxBatch]uint8
	var awayHomes [maxBatch]uint32
	n := 0
	for first := 0; first < len(batch); first += 64 {
		records := batch[first:min(first+64, len(batch))]
		found[first/64] = atHome(slots, records, homes[first:])
		for rest := ^found[first/64] & (1<<len(records) - 1); rest != 0; rest &= rest - 1 {
			i := first + bits.TrailingZeros64(rest)
			away[n], awayHomes[n], n = uint8(i), homes[i], n+1
		}
	}
	for _, further := range [...]int{2, 4} { // as far as most probes go
		prefetchEach(&slots[further].hi, sizeOf[slot[V]](), awayHomes[:n])
	}

	for word, rest := range found {
		for ; rest != 0; rest &= rest - 1 {
			i := uint8(64*word + bits.TrailingZeros64(rest))
			if s := &slots[homes[i]]; t.pointers == nil {
				s.value = t.fold(s.value, t.batch[i].value)
			} else {
				t.foldPointers(s, t.batch[i].value)
			}
		}
	}
	for _, i := range away[:n] {
		t.probe(&t.batch[i], int(homes[i]))
	}
}

// atHome has a bit for each of up to 64 records, set if its key is short and in its home slot.
func atHome[V any](slots, records []slot[V], homes []uint32) (found uint64) {
	homes = homes[:len(records)]
	for i := range records {
		record, s := &records[i], &slots[homes[i]]
		isLong := (record.lo&longKey + 1) >> 8
		_, same := bits.Sub64((s.hi^record.hi)|(s.lo^record.lo)|isLong, 1, 0)
		found |= same << (i & 63)
	}
	return found
}

// probe folds a record into its key's slot, or gives it a free one.
func (t *Table[V]) probe(record *slot[V], home int) {
	isLong := byte(record.lo) == longKey
	for i := home; ; i++ {
		if i == len(t.slots) {
			i = 0
		}
		s := &t.slots[i]
		if s.lo == 0 {
			if *s = *record; isLong {
				s.lo = storeKey(&t.keys, storedKey(t.staged, record.lo))
			}
			t.used++
			return
		}
		same := (s.hi^record.hi)|(s.lo^record.lo) == 0
		if isLong {
			same = s.hi == record.hi && byte(s.lo) == longKey && bytes.Equal(storedKey(t.keys, s.lo), storedKey(t.staged, record.lo))
		}
		if same {
			if t.pointers == nil {
				s.value = t.fold(s.value, record.value)
			} else {
				t.foldPointers(s, record.value)
			}
			// Frequent keys drift home, where they are found without a probe.
			*s, t.slots[home] = t.slots[home], *s
			return
		}
	}
}
