package task

import (
	"sync"

	"example.com/tuskless/internal/fileio"
	"example.com/tuskless/internal/shuffle"
	"example.com/tuskless/storage"
)

// A lanePool lends shuffle lanes to attempts. It keeps them all open to the end
// of the job, since they hold the map output.
type lanePool struct {
	memory  int64
	storage storage.FS
	tempDir string

	mu        sync.Mutex
	all, idle []*shuffle.Lane
	lent      int
	closed    bool
}

func (p *lanePool) borrow(count int) []*shuffle.Lane {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.idle) < count {
		lane := shuffle.NewLane(p.memory, p.newScratch)
		p.all, p.idle = append(p.all, lane), append(p.idle, lane)
	}
	lanes := p.idle[:count:count]
	p.idle = p.idle[count:]
	p.lent += count
	return lanes
}

func (p *lanePool) giveBack(lanes []*shuffle.Lane) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, lanes...)
	p.lent -= len(lanes)
	p.releaseIfDone()
}

// close frees the lanes once all are back: an attempt that hangs is abandoned,
// and may touch their memory when it wakes.
func (p *lanePool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.releaseIfDone()
}

func (p *lanePool) releaseIfDone() {
	if p.closed && p.lent == 0 {
		var closing sync.WaitGroup // giving pages back takes a while
		for _, lane := range p.all {
			closing.Go(func() { _ = lane.Close() }) // nothing in a scratch file matters any more
		}
		closing.Wait()
		p.all, p.idle = nil, nil
	}
}

func (p *lanePool) newScratch() (storage.Scratch, error) {
	file, err := fileio.NewScratch(p.storage, p.tempDir)
	if err != nil {
		return nil, fromSpill(err)
	}
	return spillFile{file}, nil
}

// A spillFile's errors can be told from those of the job's other files.
type spillFile struct{ storage.Scratch }

func (s spillFile) Write(p []byte) (int, error) {
	n, err := s.Scratch.Write(p)
	return n, fromSpill(err)
}

func (s spillFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := s.Scratch.ReadAt(p, offset)
	return n, fromSpill(err)
}
