package task

import (
	"sync"

	"example.com/tuskless/internal/shuffle"
	"example.com/tuskless/internal/store/fileio"
	"example.com/tuskless/progress"
	"example.com/tuskless/storage"
)

// A pool lends attempts the lanes in which they sort and merge, and the stores that
// hold their stage's output. An attempt that hangs is abandoned, and may touch any
// of that memory when it wakes, so nothing is freed while a lane is lent.
type pool struct {
	storage storage.FS
	tempDir string
	quota   shuffle.Quota

	mu         sync.Mutex
	laneMemory int64
	lanes      []*shuffle.Lane // only idle lanes and stores are listed
	stores     map[progress.Stage][]*shuffle.Store
	lent       int
	unwanted   []interface{ Close() error }
	closed     bool
}

func (p *pool) borrowLanes(count int) []*shuffle.Lane {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.lanes) < count {
		p.lanes = append(p.lanes, shuffle.NewLane(p.laneMemory, p.newScratch))
	}
	lanes := p.lanes[:count:count]
	p.lanes = p.lanes[count:]
	p.lent += count
	return lanes
}

func (p *pool) returnLanes(lanes []*shuffle.Lane) {
	for _, lane := range lanes {
		_ = lane.Release() // nothing in a scratch file matters any more
	}
	p.change(func() { p.lanes, p.lent = append(p.lanes, lanes...), p.lent-len(lanes) })
}

func (p *pool) borrowStore(stage progress.Stage) (store *shuffle.Store, giveBack func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if idle := p.stores[stage]; len(idle) > 0 {
		store, p.stores[stage] = idle[0], idle[1:]
	} else {
		store = shuffle.NewStore(&p.quota, p.newScratch)
	}
	return store, func() { p.change(func() { p.stores[stage] = append(p.stores[stage], store) }) }
}

// resize makes later lanes have that much memory.
func (p *pool) resize(laneMemory int64) {
	p.change(func() {
		if laneMemory != p.laneMemory {
			p.dropLanes()
		}
		p.laneMemory = laneMemory
	})
}

func (p *pool) free(stage progress.Stage) { p.change(func() { p.dropStores(stage) }) }

func (p *pool) close() { p.change(func() { p.closed = true }) }

// change calls f under the lock, and then frees what it can.
func (p *pool) change(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if f(); p.closed {
		p.dropLanes()
		p.dropAllStores()
	}
	if p.lent == 0 {
		var closing sync.WaitGroup // giving pages back takes a while
		for _, each := range p.unwanted {
			closing.Go(func() { _ = each.Close() })
		}
		closing.Wait()
		if p.unwanted = nil; p.closed {
			_ = p.quota.Close()
		}
	}
}

func (p *pool) dropLanes() {
	for _, lane := range p.lanes {
		p.unwanted = append(p.unwanted, lane)
	}
	p.lanes = nil
}

func (p *pool) dropStores(stage progress.Stage) {
	for _, store := range p.stores[stage] {
		p.unwanted = append(p.unwanted, store)
	}
	delete(p.stores, stage)
}

func (p *pool) dropAllStores() {
	for stage := range p.stores {
		p.dropStores(stage)
	}
}

func (p *pool) newScratch() (storage.Scratch, error) {
	return fileio.NewMarkedScratch(p.storage, p.tempDir, fromSpill)
}
