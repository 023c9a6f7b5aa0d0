package shuffle

import (
	"encoding/binary"
	"hash/maphash"
	"math"
	"math/bits"
	"math/rand/v2"
)

const (
	inlineKey = 15
	longKey   = 0xff
	maxBatch  = 256
	minSlots  = 256
	// A table judges its use after firstTrial records. If too few keys repeat, it
	// steps aside for restFactor times as many, then makes a trial twice as long.
	firstTrial = 1 << 16
	restFactor = 4
)

// A slot holds a key and its value so far. A short key is the first 15 bytes of
// hi and lo, and then its length plus one. Of a long key, hi is the hash, and lo
// is where the key is stored and then the byte longKey. In a free slot lo is 0.
type slot[V any] struct {
	hi, lo uint64
	value  V
}

// A Table combines the values of equal keys before they reach a collector.
type Table[V any] struct {
	batch              [maxBatch]slot[V] // records that wait, so that their cache misses overlap
	waiting, batchSize int
	resting            int // records that will go straight to the collector

	slots    []slot[V] // open addressing with linear probing
	used     int
	halvings int       // how often the largest size was halved to give this one
	largest  []slot[V] // the slots grow in place, since fresh pages are dear
	pointers pointers[V]
	keys     []byte // long keys of the slots, each after its length
	staged   []byte // those of the batch
	hasher   hasher
	longSeed maphash.Seed

	trial, tried, missed int

	out           *Collector
	fold          func(a, b V) V
	pass          func(key []byte, value V) error // adds to out
	key           [16]byte
	taken, passed int64
}

// NewTable returns a table in front of c. It lies outside Go's heap, so a value with a
// pointer that is not nil goes straight on, which is slow. Fold must change neither
// argument. It gets the earlier value first and must be associative. Encode appends a value's bytes.
func NewTable[V any](c *Collector, fold func(a, b V) V, encode func(dst []byte, v V) []byte) *Table[V] {
	var encoded []byte
	return newTable(c, fold, func(key []byte, value V) error {
		encoded = encode(encoded[:0], value)
		return c.Add(key, encoded)
	})
}

func newTable[V any](c *Collector, fold func(a, b V) V, pass func([]byte, V) error) *Table[V] {
	t := &Table[V]{
		out: c, pointers: pointersIn[V](), fold: fold, pass: pass, trial: firstTrial,
		hasher: hasher{seedHi: rand.Uint64(), seedLo: rand.Uint64()}, longSeed: maphash.MakeSeed(),
	}
	if err := c.lane.reserve(); err != nil {
		c.fail(err)
	}
	region := c.lane.hashing
	quarter := len(region) / 4 &^ 7
	t.largest = view[slot[V]](take(&region, 3*quarter), 3*quarter/sizeOf[slot[V]]())
	t.staged = take(&region, min(quarter/4, 64<<10))[:0]
	t.keys = region[:0]
	if len(t.largest) < minSlots {
		t.resting = math.MaxInt
		return t
	}
	t.resize(bits.Len(uint(len(t.largest)/min(max(c.lane.lastSlots, minSlots), len(t.largest)))) - 1)
	return t
}

// Add folds a value into its key's.
func (t *Table[V]) Add(key []byte, value V) error {
	window := peek(key)
	if len(key) > inlineKey || window == nil || t.resting > 0 {
		return t.addSlowly(key, value)
	}
	hi, lo := maskedWords(window, len(key))
	s := &t.batch[uint(t.waiting)%maxBatch] // a literal would be built on the stack, and its copy would stall
	s.hi, s.lo, s.value = hi, lo|uint64(len(key)+1), value
	if t.waiting++; t.waiting == t.batchSize {
		return t.drain()
	}
	return nil
}

// Flush passes all that the table holds to the collector. Call it before [Collector.Finish].
func (t *Table[V]) Flush() error {
	err := t.drain()
	if t.out.lane.lastSlots = t.used * 8 / 5; err == nil {
		err = t.empty()
	}
	t.out.stats.CombineInput, t.out.stats.CombineOutput = t.taken, t.passed
	return err
}

func (t *Table[V]) flush() error {
	if err := t.drain(); err != nil {
		return err
	}
	return t.empty()
}

func (t *Table[V]) addSlowly(key []byte, value V) error {
	size := 4 + len(key)
	if t.resting > 0 || size > cap(t.staged) {
		// The table does not hold this key, so its values stay in order.
		t.resting = max(t.resting-1, 0)
		t.taken++
		return t.emit(key, value)
	}
	if len(t.staged)+size > cap(t.staged) {
		if err := t.drain(); err != nil {
			return err
		}
		return t.Add(key, value)
	}
	if len(key) > inlineKey {
		t.batch[t.waiting] = slot[V]{maphash.Bytes(t.longSeed, key), storeKey(&t.staged, key), value}
	} else {
		hi, lo := firstWords(key)
		t.batch[t.waiting] = slot[V]{hi, lo | uint64(len(key)+1), value}
	}
	if t.waiting++; t.waiting == t.batchSize {
		return t.drain()
	}
	return nil
}

// storeKey appends a long key and returns its slot's lo.
func storeKey(keys *[]byte, key []byte) uint64 {
	lo := uint64(len(*keys))<<8 | longKey
	*keys = append(binary.LittleEndian.AppendUint32(*keys, uint32(len(key))), key...)
	return lo
}

func storedKey(keys []byte, lo uint64) []byte {
	stored := keys[lo>>8:]
	return stored[4:][:binary.LittleEndian.Uint32(stored)]
}

// judge steps aside at the end of a trial in which most keys were new.
func (t *Table[V]) judge(records, newKeys int) error {
	t.tried += records
	t.missed += newKeys
	if t.tried < t.trial {
		return nil
	}
	useless := t.missed > t.tried/4*3
	t.tried, t.missed = 0, 0
	if !useless {
		return nil
	}
	t.resting = restFactor * t.trial
	t.trial *= 2
	return t.empty()
}

// empty passes every slot's record to the collector.
func (t *Table[V]) empty() error {
	for i := 0; t.used > 0; i++ {
		if s := &t.slots[i]; s.lo != 0 {
			if err := t.emitSlot(s, t.keys); err != nil {
				return err
			}
			s.lo = 0
			t.used--
		}
	}
	t.keys = t.keys[:0]
	return nil
}

// emitSlot passes on a record, whose key is in keys if it is long.
func (t *Table[V]) emitSlot(s *slot[V], keys []byte) error {
	var key []byte
	if tag := byte(s.lo); tag == longKey {
		key = storedKey(keys, s.lo)
	} else {
		binary.BigEndian.PutUint64(t.key[:8], s.hi)
		binary.BigEndian.PutUint64(t.key[8:], s.lo)
		key = t.key[:tag-1]
	}
	err := t.emit(key, s.value)
	if err != nil {
		// The slots may be full, and the collector now refuses all.
		t.out.fail(err)
		t.resting = math.MaxInt
	}
	return err
}

func (t *Table[V]) emit(key []byte, value V) error {
	t.passed++
	return t.pass(key, value)
}
