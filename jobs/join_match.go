package jobs

import (
	"iter"
	"slices"

	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/format/row"
)

func (j *joiner) keyRights(_ *tuskless.Task, batches iter.Seq[*row.Batch], emit func(keyedRow)) error {
	keyPicker, picker, packer := row.NewPicker(j.on.Right), row.NewPicker(j.added), row.Packer{Usual: j.added}
	var key, packed []byte
	for batch := range batches {
		for i := range batch.Len() {
			r := batch.Row(i)
			if key = joinKey(key, keyPicker.Pick(r)); len(key) > 0 {
				packed = packer.Append(packed[:0], picker.Pick(r))
				emit(flow.KV(key, packed))
			}
		}
	}
	return nil
}

func (j *joiner) keyPlaces(_ *tuskless.Task, rows iter.Seq[flow.Pair[flow.Place, *row.Row]], emit func(flow.Pair[[]byte, flow.Place])) error {
	picker := row.NewPicker(j.on.Left)
	var key []byte
	for r := range rows {
		if key = joinKey(key, picker.Pick(r.Value)); len(key) > 0 {
			emit(flow.KV(key, r.Key))
		}
	}
	return nil
}

// joinKey returns the key of some fields in buffer. It is empty if any of them is null.
func joinKey(buffer []byte, fields *row.Row) []byte {
	key := buffer[:0]
	for i := range fields.Values {
		if isMissing(&fields.Values[i]) {
			return key[:0]
		}
		key, _ = row.AppendKey(key, &fields.Values[i], row.ByText, false) // any value has a text
	}
	return key
}

func lookUpRights(rights *flow.Dataset[keyedRow], lefts *flow.Multimap[[]byte, flow.Place]) *flow.Dataset[match] {
	return flow.Process(rights, func(_ *tuskless.Task, rights iter.Seq[keyedRow], emit func(match)) error {
		find, key := lefts.Finder(), make([][]byte, 1)
		var right keyedRow
		found := func(_ int, place flow.Place) bool {
			emit(flow.KV(place, right.Value))
			return true
		}
		for right = range rights {
			key[0] = right.Key
			find(key)(found)
		}
		return nil
	})
}

func (j *joiner) lookUpLefts(rights *flow.Multimap[[]byte, []byte]) *flow.Dataset[*row.Row] {
	lefts := flow.ReadBorrowed(j.left.p, j.left.Inputs, packByParts(j.left, inputOf[*row.Batch](j.left, nil)))
	return flow.Process(lefts, func(_ *tuskless.Task, batches iter.Seq[*row.Batch], emit func(*row.Row)) error {
		find, picker, m := rights.Finder(), row.NewPicker(j.on.Left), j.newMerger(emit)
		var keys [][]byte
		var batch *row.Batch
		var next int // the first row of the batch that has not been written
		passOver := func(end int) {
			for ; next < end; next++ {
				m.unmatched(batch.Row(next))
			}
		}
		found := func(i int, right []byte) bool {
			passOver(i)
			m.matched(batch.Row(i), right)
			next = i + 1
			return true
		}
		for batch = range batches {
			keys, next = slices.Grow(keys[:0], batch.Len())[:batch.Len()], 0
			for i := range keys {
				keys[i] = joinKey(keys[i], picker.Pick(batch.Row(i)))
			}
			find(keys)(found)
			passOver(batch.Len())
		}
		return nil
	})
}

func (j *joiner) mergeMatches(_ *tuskless.Task, rows iter.Seq[flow.Pair[flow.Place, flow.Joined[*row.Row, []byte]]], emit func(*row.Row)) error {
	m := j.newMerger(emit)
	for r := range rows {
		if r.Value.HasRight {
			m.matched(r.Value.Left, r.Value.Right)
		} else {
			m.unmatched(r.Value.Left)
		}
	}
	return nil
}

// A merger emits left rows with the fields of right ones after their own.
type merger struct {
	packer   row.Packer
	keepLeft bool
	nulls    []row.Value
	names    row.PerShape[[]string]
	merged   row.Row
	emit     func(*row.Row)
}

func (j *joiner) newMerger(emit func(*row.Row)) *merger {
	return &merger{
		packer: row.Packer{Usual: j.added}, keepLeft: j.on.KeepLeft, emit: emit,
		nulls: slices.Repeat([]row.Value{{Kind: row.Null}}, len(j.added)),
		names: row.PerShape[[]string]{Make: func(left []string) []string { return slices.Concat(left, j.renamed) }},
	}
}

func (m *merger) matched(left *row.Row, packed []byte) { m.merge(left, m.packer.Unpack(packed).Values) }

func (m *merger) unmatched(left *row.Row) {
	if m.keepLeft {
		m.merge(left, m.nulls)
	}
}

func (m *merger) merge(left *row.Row, right []row.Value) {
	m.merged.Names = m.names.Of(left.Names)
	m.merged.Values = append(append(m.merged.Values[:0], left.Values...), right...)
	m.emit(&m.merged)
}
