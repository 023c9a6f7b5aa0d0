package shuffle

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"example.com/tuskless/storage"
)

// A store's first chunk is small, so that a small job stays small, and later ones double.
const minChunk, maxChunk = 1 << 20, 256 << 20

// A Quota is the memory that all of a job's stores may keep runs in.
type Quota struct {
	free atomic.Int64

	mu sync.Mutex
	// spare are the chunks of closed stores, whose pages are cheaper to use again than fresh ones.
	spare      [][]byte
	spareBytes int
}

// Close frees the spare chunks.
func (q *Quota) Close() (err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, chunk := range q.spare {
		err = errors.Join(err, unmapMemory(chunk))
	}
	q.spare, q.spareBytes = nil, 0
	return err
}

// newChunk returns a spare chunk of at least size bytes, or else a new one of about wish.
func (q *Quota) newChunk(size, wish int) ([]byte, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if at := slices.IndexFunc(q.spare, func(chunk []byte) bool { return len(chunk) >= size }); at >= 0 {
		chunk := q.spare[at]
		q.spare, q.spareBytes = slices.Delete(q.spare, at, at+1), q.spareBytes-len(chunk)
		return chunk, nil
	}
	if size = max(size, wish); size > hugePage {
		size += -size & (hugePage - 1) // Linux aligns only such a mapping
	}
	chunk, err := mapMemory(size)
	// A huge page takes memory before it is full, which only a large quota can spare.
	if len(chunk) > smallPages && q.free.Load() > 32*smallPages {
		adviseHugePages(chunk)
	}
	return chunk, err
}

// freeChunk keeps a chunk if the spare ones stay a small part of what is free.
func (q *Quota) freeChunk(chunk []byte) error {
	q.mu.Lock()
	keep := int64(q.spareBytes+len(chunk)) <= min(q.free.Load()/16, maxChunk/2)
	if keep {
		q.spare, q.spareBytes = append(q.spare, chunk), q.spareBytes+len(chunk)
	}
	if q.mu.Unlock(); keep {
		return nil
	}
	return unmapMemory(chunk)
}

// Add gives the quota more bytes, or takes some away.
func (q *Quota) Add(bytes int64) { q.free.Add(bytes) }

// take reports whether there were that many bytes to take.
func (q *Quota) take(bytes int) bool {
	if q.free.Add(-int64(bytes)) < 0 {
		q.Add(int64(bytes))
		return false
	}
	return true
}

// A Store holds runs until it is closed: in memory while the quota lasts, and then
// in a scratch file. One collector adds to it at a time, while any lane may read.
type Store struct {
	quota   *Quota
	chunks  [][]byte // mapped outside Go's heap; each one's length is what its runs take
	scratch scratchFile
}

// NewStore returns a store that calls newScratch only when it needs to.
func NewStore(quota *Quota, newScratch func() (storage.Scratch, error)) *Store {
	return &Store{quota: quota, scratch: scratchFile{create: newScratch}}
}

// Close frees the runs. Nothing may use them, or keys and values from them, afterwards.
func (s *Store) Close() error { return s.rollBack(mark{}) }

// reserve returns room in memory for a run of at most size bytes, or nil. The caller must then call commit.
func (s *Store) reserve(size int) []byte {
	if !s.quota.take(size) {
		return nil
	}
	var last []byte
	if len(s.chunks) > 0 {
		last = s.chunks[len(s.chunks)-1]
	}
	if cap(last)-len(last) < size {
		chunk, err := s.quota.newChunk(size, max(min(2*cap(last), maxChunk), minChunk))
		if err != nil { // the scratch file will do
			s.quota.Add(int64(size))
			return nil
		}
		last = chunk[:0]
		s.chunks = append(s.chunks, last)
	}
	return last[len(last) : len(last)+size]
}

// commit ends a reservation, of which the run took the first size bytes. It returns their offset in their chunk.
func (s *Store) commit(room []byte, size int) (offset int) {
	last := &s.chunks[len(s.chunks)-1]
	*last = (*last)[:len(*last)+size]
	s.quota.Add(int64(len(room) - size))
	return len(*last) - size
}

// A mark is the state of a store at some time.
type mark struct {
	chunks, used int // used is of the last chunk
	hadScratch   bool
}

func (s *Store) mark() mark {
	m := mark{chunks: len(s.chunks), hadScratch: s.scratch.Scratch != nil}
	if m.chunks > 0 {
		m.used = len(s.chunks[m.chunks-1])
	}
	return m
}

// rollBack frees what it can of the runs that were added since a mark.
func (s *Store) rollBack(to mark) (err error) {
	for _, chunk := range s.chunks[to.chunks:] {
		s.quota.Add(int64(len(chunk)))
		err = errors.Join(err, s.quota.freeChunk(chunk[:cap(chunk)]))
	}
	if s.chunks = s.chunks[:to.chunks]; to.chunks > 0 {
		last := &s.chunks[to.chunks-1]
		s.quota.Add(int64(len(*last) - to.used))
		*last = (*last)[:to.used]
	}
	if !to.hadScratch {
		err = errors.Join(err, s.scratch.close())
	}
	return err
}

// A scratchFile is made on first use. It knows its size, also after a write that failed half way.
type scratchFile struct {
	storage.Scratch
	create func() (storage.Scratch, error)
	size   int64
}

func (f *scratchFile) open() (err error) {
	if f.Scratch == nil {
		f.Scratch, err = f.create()
	}
	return err
}

func (f *scratchFile) Write(p []byte) (int, error) {
	n, err := f.Scratch.Write(p)
	f.size += int64(n)
	return n, err
}

func (f *scratchFile) close() error {
	file := f.Scratch
	if f.Scratch, f.size = nil, 0; file == nil {
		return nil
	}
	return file.Close()
}
