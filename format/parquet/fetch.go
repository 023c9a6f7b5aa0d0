package parquet

import (
	"cmp"
	"io"
	"slices"
)

const (
	// fetchSize is how much of a file's stored pages a reader holds, besides one large page.
	fetchSize = 4 << 20
	// maxGap is how many unwanted bytes cost less than another request to a distant store.
	maxGap = 64 << 10
	// chunkCost stands for the metadata of a chunk that waits to be read.
	chunkCost = 256
)

// A fetchedGroup is a row group with the selected chunks only, and a window on each.
type fetchedGroup struct {
	rows    int64
	chunks  []chunkPages
	windows []window
	// size counts against fetchSize. It includes the gaps that are worth fetching.
	size int64
}

// add gives the group a chunk. The chunk before it, in any group, ended at previous.
func (g *fetchedGroup) add(chunk chunkPages, previous int64) (end int64) {
	g.chunks, g.size = append(g.chunks, chunk), g.size+chunkCost+chunk.Size
	if gap := chunk.start() - previous; gap > 0 && gap <= maxGap {
		g.size += gap
	}
	return chunk.start() + chunk.Size
}

// fetch gives the groups their windows, which share buffer. Chunks are fetched whole,
// and neighbours in one read, as far as they fit. Each larger chunk gets a part of
// the rest in proportion to its size, so that all need about as many reads.
func fetch(file io.ReaderAt, groups []fetchedGroup, buffer []byte) error {
	var all []*window
	var wanted int64
	for i := range groups {
		group := &groups[i]
		group.windows = make([]window, len(group.chunks))
		for j, chunk := range group.chunks {
			group.windows[j] = window{file: file, offset: chunk.start(), end: chunk.start() + chunk.Size}
			all, wanted = append(all, &group.windows[j]), wanted+chunk.Size
		}
	}
	if wanted <= int64(len(buffer)) {
		return fetchWhole(file, all, buffer)
	}
	var small, large []*window
	room, largeSize := int64(len(buffer)), int64(0)
	for _, w := range all {
		if size := w.end - w.offset; size <= int64(len(buffer)/2/len(all)) {
			small, room = append(small, w), room-size
		} else {
			large, largeSize = append(large, w), largeSize+size
		}
	}
	for _, w := range large {
		share := int(float64(room) * float64(w.end-w.offset) / float64(largeSize))
		w.buffer, buffer = buffer[:share], buffer[share:]
	}
	return fetchWhole(file, small, buffer)
}

// fetchWhole reads all of each window into buffer. What is spare there goes to the gaps between them.
func fetchWhole(file io.ReaderAt, windows []*window, buffer []byte) error {
	slices.SortFunc(windows, func(a, b *window) int { return cmp.Compare(a.offset, b.offset) })
	spare := int64(len(buffer))
	for _, w := range windows {
		spare -= w.end - w.offset
	}
	for len(windows) > 0 {
		start, end, joined := windows[0].offset, windows[0].end, 1
		for ; joined < len(windows); joined++ {
			gap := max(0, windows[joined].offset-end)
			if gap > min(maxGap, spare) {
				break
			}
			end, spare = max(end, windows[joined].end), spare-gap
		}
		if err := readAt(file, buffer[:end-start], start); err != nil {
			return err
		}
		for _, w := range windows[:joined] {
			w.held = buffer[w.offset-start : w.end-start]
		}
		windows, buffer = windows[joined:], buffer[end-start:]
	}
	return nil
}
