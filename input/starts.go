package input

import (
	"cmp"
	"slices"
	"sync"
)

// Starts remembers where readers have proved that records start. Without it, each
// reader that may not guess could have to begin at its file's start. The zero value is
// ready for concurrent use, and a nil one remembers nothing.
type Starts struct {
	mu    sync.Mutex
	files map[framedFile][]provenStart // by cut
}

type framedFile struct {
	path           string
	size, modified int64
	framing        any
}

type provenStart struct{ cut, start int64 }

func compareCut(p provenStart, cut int64) int { return cmp.Compare(p.cut, cut) }

func (s *Stream) framed(framing any) framedFile {
	return framedFile{s.Split.File.Path, s.Split.File.Size, s.Split.File.ModTime.UnixNano(), framing}
}

// NoteStart tells [Env.Starts] that the first record at or after cut starts at start,
// which must not rest on a guess. framing is a comparable value that stands for the
// format and all its options that decide where records start.
func (s *Stream) NoteStart(framing any, cut, start int64) {
	starts := s.Env.Starts
	if starts == nil || cut >= s.Split.File.Size {
		return
	}
	starts.mu.Lock()
	defer starts.mu.Unlock()
	if starts.files == nil {
		starts.files = map[framedFile][]provenStart{}
	}
	file := s.framed(framing)
	if at, found := slices.BinarySearchFunc(starts.files[file], cut, compareCut); !found {
		starts.files[file] = slices.Insert(starts.files[file], at, provenStart{cut, start})
	}
}

// KnownStart returns the start that was noted for the last cut at or before the split's
// own, or zero. If it is not before Start, the split's first record is there.
func (s *Stream) KnownStart(framing any) int64 {
	starts := s.Env.Starts
	if starts == nil {
		return 0
	}
	starts.mu.Lock()
	defer starts.mu.Unlock()
	known := starts.files[s.framed(framing)]
	if after, _ := slices.BinarySearchFunc(known, s.Start+1, compareCut); after > 0 {
		return known[after-1].start
	}
	return 0
}
