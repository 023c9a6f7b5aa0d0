package shuffle

// makeRoom ensures that the next batch fits, even if all its keys are new.
func (t *Table[V]) makeRoom() error {
	if t.halvings > 0 && t.used+t.batchSize > len(t.slots)/8*5 {
		t.resize(t.halvings - 1)
	}
	if t.used+t.batchSize > len(t.slots)/4*3 || len(t.keys)+cap(t.staged) > cap(t.keys) {
		return t.empty()
	}
	return nil
}

// resize grows the slots. Homes keep their order and move up, so going down from
// the top, all but a few records at either end land among those already moved.
func (t *Table[V]) resize(halvings int) {
	old, size := len(t.slots), len(t.largest)>>halvings
	if size*sizeOf[slot[V]]() > smallPages/2 {
		adviseHugePages(t.out.lane.hashing)
	}
	slots := t.largest[:size]
	t.halvings, t.slots, t.hasher.slots, t.batchSize = halvings, slots, uint64(size), min(size/4, maxBatch)
	clear(t.out.lane.hashing[old*sizeOf[slot[V]]() : size*sizeOf[slot[V]]()]) // as bytes, so that Go takes none for a pointer
	var strays []slot[V]
	for i := old - 1; i >= 0; i-- {
		s := slots[i]
		if s.lo == 0 {
			continue
		}
		slots[i].lo = 0
		home := t.hasher.home(s.hi, s.lo)
		if free := t.freeSlot(home); i <= home && home <= free {
			slots[free] = s
		} else {
			strays = append(strays, s)
		}
	}
	for _, s := range strays {
		slots[t.freeSlot(t.hasher.home(s.hi, s.lo))] = s
	}
}

func (t *Table[V]) freeSlot(i int) int {
	for t.slots[i].lo != 0 {
		if i++; i == len(t.slots) {
			i = 0
		}
	}
	return i
}
