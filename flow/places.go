package flow

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sort"

	"example.com/tuskless/input"
	"example.com/tuskless/internal/engine"
	"example.com/tuskless/internal/engine/task"
	"example.com/tuskless/internal/typed"
)

// Splits are files that have been cut once, so that each record has the same [Place]
// whenever it is read. A pipeline can then shuffle the places of large records, decide
// about them, and meet the records again with [Rejoin].
type Splits struct {
	p      *Pipeline
	source engine.Source
}

// A Place stands for one record of [Splits]. As keys, places are in input order.
type Place struct {
	// Order depends on where the files were cut, so it belongs in no output.
	Order uint64
	// Offset is that of the record's [input.Position].
	Offset int64
}

// Cut cuts the files that paths name, as for a job with no shuffle.
func Cut[K, V any](p *Pipeline, paths []string, format input.Format[K, V]) *Splits {
	s := &Splits{p, typed.Source(slices.Clone(paths), format)}
	if p.err == nil {
		p.err = p.driver.Cut(&s.source)
	}
	return s
}

// ReadPlaced returns each record with its place. Records are borrowed, as in
// [ReadBorrowed]. format is the one that cut the files, or one that reads other
// fields of the same records.
func ReadPlaced[K, V any](s *Splits, format input.Format[K, V]) *Dataset[Pair[Place, V]] {
	open := func(t *thread, emit func(Pair[Place, V])) func(task.Input) error {
		return func(in task.Input) error { return readPlaced(t, format, in.Split, emit) }
	}
	return &Dataset[Pair[Place, V]]{p: s.p, segments: []segment[Pair[Place, V]]{{origin{sources: []engine.Source{s.source}}, open}}}
}

// Rejoin returns what the [LeftJoin] of [ReadPlaced] and notes would, but only the notes
// are shuffled. The records come straight from their files, and are borrowed.
func Rejoin[K, V, N any](s *Splits, format input.Format[K, V], notes *Dataset[Pair[Place, N]]) *Dataset[Pair[Place, Joined[V, N]]] {
	s.p.checkOwn(notes.p)
	notes = byKey(notes)
	openNotes, from := notes.sorted.open, notes.segments[0].origin
	from.sources = []engine.Source{s.source}
	open := func(t *thread, emit func(Pair[Place, Joined[V, N]])) func(task.Input) error {
		return func(in task.Input) error {
			next := openNotes(t, in)
			_, note := next()
			return readPlaced(t, format, in.Split, func(record Pair[Place, V]) {
				t.key = nil // a failure is the record's
				j := Joined[V, N]{Left: record.Value, HasLeft: true}
				for ; note != nil && note.Key.Order <= record.Key.Order; _, note = next() {
					if t.key = nil; note.Key.Order == record.Key.Order { // or else its record was skipped
						j.Right, j.HasRight = note.Value, true
						emit(KV(record.Key, j))
					}
				}
				if !j.HasRight {
					emit(KV(record.Key, j))
				}
			})
		}
	}
	return &Dataset[Pair[Place, Joined[V, N]]]{p: s.p, segments: []segment[Pair[Place, Joined[V, N]]]{{from, open}}}
}

func readPlaced[K, V any](t *thread, format input.Format[K, V], split task.Split, emit func(Pair[Place, V])) error {
	if split.File.Path == "" && split.Data == nil && split.Length == 0 { // there are no files
		return nil
	}
	numbered := &numberedReader[K, V]{piece: split.Piece, path: split.File.Path, rest: split.Rest, next: uint64(split.Piece) << task.RecordBits}
	through := func(reader input.Reader[K, V]) input.Reader[K, V] {
		numbered.Reader = reader
		return numbered
	}
	return typed.ReadThrough(t.Attempt, format, split, through, func(records iter.Seq2[K, V]) error {
		for _, value := range records {
			if emit(KV(numbered.place, value)); t.stopped {
				break
			}
		}
		return nil
	})
}

// A numberedReader gives places to the records of one split. It counts bad records
// too, so a record's place does not depend on which others are skipped.
type numberedReader[K, V any] struct {
	input.Reader[K, V]
	place Place
	next  uint64
	// The pieces of one file all count as the first of them.
	piece int64
	path  string
	rest  []input.Split
}

func (r *numberedReader[K, V]) Next() (key K, value V, err error) {
	if key, value, err = r.Reader.Next(); err != nil {
		if _, bad := errors.AsType[*input.BadRecordError](err); !bad {
			return key, value, err
		}
	}
	at := r.Position()
	for at.Path != r.path && len(r.rest) > 0 {
		r.piece, r.path, r.rest = r.piece+1, r.rest[0].File.Path, r.rest[1:]
		r.next = uint64(r.piece) << task.RecordBits
	}
	r.place, r.next = Place{r.next, at.Offset}, r.next+1
	return key, value, err
}

// Locator returns a function that tells a place's file and offset. Many goroutines may call it.
func (s *Splits) Locator() (func(Place) input.Position, error) {
	files, err := Inspect(s.p, func(context.Context, input.Env) (files []Pair[int64, string], _ error) {
		for _, split := range s.source.Cut.All() {
			for i, piece := range append([]input.Split{split.Split}, split.Rest...) {
				if len(files) == 0 || files[len(files)-1].Value != piece.File.Path {
					files = append(files, KV(split.Piece+int64(i), piece.File.Path))
				}
			}
		}
		return files, nil
	})
	return func(place Place) input.Position {
		after := sort.Search(len(files), func(i int) bool { return files[i].Key > int64(place.Order>>task.RecordBits) })
		return input.Position{Path: files[after-1].Value, Offset: place.Offset}
	}, err
}
