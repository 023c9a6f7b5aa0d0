package typed

import (
	"fmt"

	"example.com/tuskless/internal/shuffle/ordered"
)

// A KeyFunc is tuskless.KeyFunc.
type KeyFunc[K any] = func() func(dst []byte, key K) []byte

// Keys say how keys sort and where they go. tuskless.Job explains the fields. In the
// shuffle a key is bytes that sort: its own encoding, after its sort key if it has one.
type Keys[K any] struct {
	SortKey, GroupKey KeyFunc[K]
	Partition         func(key K, reducers int) int
	TotalOrder        bool
}

// SortByGroup makes the sort key start with the group key, so that the keys of a
// group are neighbours.
func (k *Keys[K]) SortByGroup() {
	groupKey, within, descending := k.GroupKey, k.SortKey, k.groupsDescend()
	k.SortKey = func() func([]byte, K) []byte {
		appendGroupKey, appendWithin := groupKey(), func(dst []byte, _ K) []byte { return dst }
		if within != nil {
			appendWithin = within()
		}
		var group []byte
		return func(dst []byte, key K) []byte {
			group = appendGroupKey(group[:0], key)
			start := len(dst)
			if dst = ordered.AppendTerminated(dst, group); descending {
				ordered.Invert(dst[start:])
			}
			return appendWithin(dst, key)
		}
	}
}

// groupsDescend reports whether the keys' own order starts with the group key,
// descending. The zero key shows that, unless the job's functions refuse it.
func (k *Keys[K]) groupsDescend() (descending bool) {
	defer func() { _ = recover() }()
	var zero K
	order := ordered.KeyAppender[K]
	if k.SortKey != nil {
		order = k.SortKey
	}
	group := append(k.GroupKey()(nil, zero), 0) // an empty text has no bytes but its end
	return order()(nil, zero)[0] == ^group[0]
}

// encoder returns a function whose result is valid until its next call.
func (k *Keys[K]) encoder() func(K) []byte {
	if k.SortKey == nil {
		return ordered.KeyEncoder[K]()
	}
	appendSortKey, appendKey := k.SortKey(), ordered.KeyAppender[K]()
	var sortKey, both []byte
	return func(key K) []byte {
		sortKey = appendSortKey(sortKey[:0], key)
		both = appendKey(ordered.AppendTerminated(both[:0], sortKey), key)
		return both
	}
}

// Decoder returns a function whose result borrows from its argument.
func (k *Keys[K]) Decoder() func([]byte) K {
	decode := ordered.Decoder[K]()
	if k.SortKey == nil {
		return decode
	}
	return func(key []byte) K { return decode(ordered.SkipTerminated(key)) }
}

// partitioner returns the function from a key's bytes to its reducer. cuts are
// the keys that begin each range of a total order, but the first.
func (k *Keys[K]) partitioner(reducers int, cuts [][]byte) func([]byte) int {
	switch {
	case reducers == 1:
		return nil
	case k.TotalOrder:
		return newKeyRanges(cuts).find
	case k.Partition != nil:
		decode := k.Decoder()
		return func(encoded []byte) int {
			key := decode(encoded)
			partition := k.Partition(key, reducers)
			if partition < 0 || partition >= reducers {
				panic(fmt.Sprintf("Partition chose %d of %d reducers for key %s", partition, reducers, QuoteKey(key)))
			}
			return partition
		}
	}
	hash := k.hasher()
	return func(key []byte) int { return ordered.Partition(hash(key), reducers) }
}

func (k *Keys[K]) hasher() func([]byte) int32 {
	if k.GroupKey != nil {
		decode, appendGroupKey := k.Decoder(), k.GroupKey()
		var groupKey []byte
		return func(key []byte) int32 {
			groupKey = appendGroupKey(groupKey[:0], decode(key))
			return ordered.HashText(groupKey)
		}
	}
	hash := ordered.Hasher[K]()
	if k.SortKey == nil {
		return hash
	}
	return func(key []byte) int32 { return hash(ordered.SkipTerminated(key)) }
}
