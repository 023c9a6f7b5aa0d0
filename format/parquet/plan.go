package parquet

import (
	"encoding/binary"
	"fmt"
	"sort"

	"example.com/tuskless/format/row"
	"example.com/tuskless/input"
)

// An index tells a split where its row groups are described, so that it need not go
// through the whole footer. It has a place for the footer's start, one for each row
// group, and one for the end of the last.
type index []byte

// A place is an entry of an index.
type place struct {
	start    int64 // a split owns the row groups that start in it
	metadata int64 // the offset in the footer
	firstRow int64
}

const placeSize = 3 * 8

func (x index) add(p place) index {
	for _, n := range [...]int64{p.start, p.metadata, p.firstRow} {
		x = binary.LittleEndian.AppendUint64(x, uint64(n))
	}
	return x
}

func (x index) at(i int) place {
	number := func(n int) int64 { return int64(binary.LittleEndian.Uint64(x[i*placeSize+8*n:])) }
	return place{number(0), number(1), number(2)}
}

// within returns an index of three places: the footer's start, and the start and the end
// of the row groups that start in a range of the file.
func (x index) within(start, end int64) index {
	groups := len(x)/placeSize - 2
	from := func(offset int64) place {
		return x.at(1 + sort.Search(groups, func(i int) bool { return x.at(1+i).start >= offset }))
	}
	return make(index, 0, 3*placeSize).add(x.at(0)).add(from(start)).add(from(end))
}

// planFile goes through a file's footer. It refuses what the reader could not read.
func planFile(in *input.Stream, fields row.Selection) (plan input.FilePlan, err error) {
	f, err := findFooter(in)
	if err != nil {
		return plan, err
	}
	schema, err := f.schema()
	if err != nil {
		return plan, fmt.Errorf("footer: %w", err)
	}
	leaves := schema.root.selectFields(fields).appendLeaves(nil)
	groups, err := f.list(rowGroupsField)
	if err != nil {
		return plan, fmt.Errorf("footer: %w", err)
	}
	places, next := index{}.add(place{metadata: f.start}), place{metadata: f.offset}
	largest := make([]chunkPages, len(leaves))
	var group rowGroup
	for number := range groups {
		if err := f.rowGroup(&group, schema, leaves); err != nil {
			return plan, fmt.Errorf("row group %d: %w", number, err)
		}
		if group.Rows > 0 && len(group.Chunks) > 0 {
			// Rows keep the footer's order, so a group that is stored too early stays with the one before.
			if start := group.Chunks[0].Pages.start(); next.firstRow > 0 && start > next.start && start < f.start {
				next.start, plan.Cuts = start, append(plan.Cuts, start)
			}
			for i, leaf := range leaves {
				if chunk := group.Chunks[leaf.number].Pages; chunk.PlainSize >= largest[i].PlainSize {
					largest[i] = chunk
				}
			}
		}
		places = places.add(next)
		next.metadata, next.firstRow = f.offset, next.firstRow+group.Rows
	}
	if next.firstRow < f.rows { // some writers leave the file's count at zero
		return plan, damaged("its row groups have %d of its %d rows", next.firstRow, f.rows)
	}
	if plan.Data = places.add(next); plan.Cuts == nil {
		plan.Whole = "Parquet is cut between row groups, and this file has no more than one"
	}
	plan.Memory, err = readerMemory(in, f.start, largest)
	return plan, err
}
