package badrecord

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/tuskless/internal/engine/task"
)

// maxBadRecords is the most records of one split that may be skipped.
const maxBadRecords = 1000

func tooMany() error {
	return task.Permanent(fmt.Errorf("the split has more than the limit of %d bad records", maxBadRecords))
}

const (
	// A mapper may need a header, or the records just before. So a trial's window
	// comes after this many records of each kind.
	leadIn = 32
	// A mapper may take its records in groups. So a bad record must also kill it
	// when up to this many follow.
	leadOut = 3
	// A search gives up when its trials have been fed the split this often, and
	// some more for small splits.
	maxPasses, freeRecords = 64, 1 << 20
)

// A search finds the records of one split that kill its mapper, by trials on
// windows of records that grow until the mapper dies and then halve. All
// windows together hold the split about twice. While it can afford to, the
// search confirms each find on all that comes before it.
//
// A mapper that keeps more state than the lead-in gives it may behave otherwise
// in a window. The search then starts again with whole prefixes of the split.
type search struct {
	// try runs the mapper on a window. It returns how many of the split's records
	// were reached, and whether the mapper died.
	try func(window) (reached int64, died bool, err error)

	bad      []int64 // in order
	settled  int64   // the records before this one are known to be good or bad
	prefixes bool

	fed, reached int64
}

// A window is a choice of records, by their places in the split.
type window struct {
	from, end int64
	without   []int64
}

func (w window) holds(record int64) bool {
	_, isLeftOut := slices.BinarySearch(w.without, record)
	return (record < leadIn || record >= w.from) && record < w.end && !isLeftOut
}

var errNoBadRecord = errors.New("no one record is to blame")

// next finds a bad record that is not yet known, given that there is one.
func (s *search) next() error {
	err := s.findFirst()
	if errors.Is(err, errNoBadRecord) && !s.prefixes {
		s.prefixes, s.settled = true, 0
		return s.findFirst()
	}
	return err
}

// all finds at least one more bad record, and any that follow it.
func (s *search) all() error {
	err := s.next()
	if err != nil {
		return err
	}
	for err == nil && len(s.bad) <= maxBadRecords {
		err = s.findFirst()
	}
	switch {
	case err == nil:
		return tooMany()
	case errors.Is(err, errNoBadRecord):
		return nil
	}
	return err
}

// findFirst finds the first bad record that is not settled.
func (s *search) findFirst() error {
	end, err := s.gallop()
	for err == nil && end-s.settled > 1 {
		middle := (s.settled + end) / 2
		var died bool
		if died, err = s.dies(middle); died {
			end = middle
		} else {
			s.settled = middle
		}
	}
	if err != nil {
		return err
	}
	if err := s.confirm(); err != nil {
		return err
	}
	at, _ := slices.BinarySearch(s.bad, s.settled)
	s.bad, s.settled = slices.Insert(slices.Clip(s.bad), at, s.settled), end
	return nil
}

// confirm checks that the first record that is not settled makes the difference,
// with all else the same.
func (s *search) confirm() error {
	from := s.windowStart()
	if s.fed < s.allowance()/2 {
		from = 0 // a window may lack a record that the suspect needs
	}
	switch _, died, err := s.trial(from, s.settled); {
	case err != nil:
		return err
	case died && s.settled == 0:
		return fmt.Errorf("%w (the mapper also fails with no input)", errNoBadRecord)
	case died:
		return errNoBadRecord
	}
	// A mapper may die only because its input ends at the suspect.
	for after := int64(leadOut); after >= 0; after-- {
		start := s.windowStart()
		if after == 0 {
			start = from
		}
		if _, died, err := s.trial(start, s.settled+1+after); !died {
			return cmp.Or(err, errNoBadRecord)
		}
	}
	return nil
}

// gallop returns the end of the first window that kills the mapper.
func (s *search) gallop() (int64, error) {
	for size := int64(1); ; size = min(4*size, math.MaxInt32) {
		end := s.settled + size
		reached, died, err := s.trial(s.windowStart(), end)
		switch {
		case err != nil || died:
			return end, err
		case reached < end:
			return 0, errNoBadRecord
		}
		s.settled = end
	}
}

func (s *search) dies(end int64) (bool, error) {
	_, died, err := s.trial(s.windowStart(), end)
	return died, err
}

func (s *search) windowStart() int64 {
	if s.prefixes {
		return 0
	}
	return max(s.settled-leadIn, 0)
}

// allowance is how many records all trials together may be fed.
func (s *search) allowance() int64 { return maxPasses*s.reached + freeRecords }

func (s *search) trial(from, end int64) (reached int64, died bool, err error) {
	if s.fed > s.allowance() {
		return 0, false, task.Permanent(fmt.Errorf("the search for bad records gave up after %d passes over the split", maxPasses))
	}
	reached, died, err = s.try(window{from, end, s.bad})
	s.fed, s.reached = s.fed+max(reached-from, 0), max(s.reached, reached)
	return reached, died, err
}
