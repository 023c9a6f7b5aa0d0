package tuskless

import (
	"fmt"

	"example.com/tuskless/internal/ordered"
)

// In the shuffle a key is bytes that sort: its own encoding, after its sort key
// if the job has one.

// sortKeyByGroup returns a sort key that starts with the group key, so that the
// keys of a group are neighbours.
func (j *Job[K, V]) sortKeyByGroup() KeyFunc[K] {
	groupKey, within, descending := j.GroupKey, j.SortKey, j.groupsDescend()
	return func() func([]byte, K) []byte {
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
func (j *Job[K, V]) groupsDescend() (descending bool) {
	defer func() { _ = recover() }()
	var zero K
	order := ordered.KeyAppender[K]
	if j.SortKey != nil {
		order = j.SortKey
	}
	group := append(j.GroupKey()(nil, zero), 0) // an empty text has no bytes but its end
	return order()(nil, zero)[0] == ^group[0]
}

// keyEncoder returns a function whose result is valid until its next call.
func (j *Job[K, V]) keyEncoder() func(K) []byte {
	if j.SortKey == nil {
		return ordered.KeyEncoder[K]()
	}
	appendSortKey, appendKey := j.SortKey(), ordered.KeyAppender[K]()
	var sortKey, both []byte
	return func(key K) []byte {
		sortKey = appendSortKey(sortKey[:0], key)
		both = appendKey(ordered.AppendTerminated(both[:0], sortKey), key)
		return both
	}
}

func (j *Job[K, V]) keyDecoder() func([]byte) K {
	decode := ordered.Decoder[K]()
	if j.SortKey == nil {
		return decode
	}
	return func(key []byte) K { return decode(ordered.SkipTerminated(key)) }
}

// partitioner returns the function from a key's bytes to its reducer. cuts are
// the keys that begin each range of a total order, but the first.
func (j *Job[K, V]) partitioner(reducers int, cuts [][]byte) func([]byte) int {
	switch {
	case reducers == 1:
		return nil
	case j.TotalOrder:
		return newKeyRanges(cuts).find
	case j.Partition != nil:
		decode := j.keyDecoder()
		return func(encoded []byte) int {
			key := decode(encoded)
			partition := j.Partition(key, reducers)
			if partition < 0 || partition >= reducers {
				panic(fmt.Sprintf("Partition chose %d of %d reducers for key %s", partition, reducers, describeKey(key)))
			}
			return partition
		}
	}
	hash := j.hasher()
	return func(key []byte) int { return ordered.Partition(hash(key), reducers) }
}

func (j *Job[K, V]) hasher() func([]byte) int32 {
	if j.GroupKey != nil {
		decode, appendGroupKey := j.keyDecoder(), j.GroupKey()
		var groupKey []byte
		return func(key []byte) int32 {
			groupKey = appendGroupKey(groupKey[:0], decode(key))
			return ordered.HashText(groupKey)
		}
	}
	hash := ordered.Hasher[K]()
	if j.SortKey == nil {
		return hash
	}
	return func(key []byte) int32 { return hash(ordered.SkipTerminated(key)) }
}
