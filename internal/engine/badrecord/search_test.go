package badrecord

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// searchOf returns a search of a split whose mapper dies if kills says so of the records that it gets.
func searchOf(records int64, kills func(fed []int64) bool) *search {
	return &search{try: func(w window) (int64, bool, error) {
		var fed []int64
		for record := range min(records, w.end) {
			if w.holds(record) {
				fed = append(fed, record)
			}
		}
		return min(records, w.end), kills(fed), nil
	}}
}

func anyOf(bad ...int64) func([]int64) bool {
	return func(fed []int64) bool {
		return slices.ContainsFunc(fed, func(record int64) bool { return slices.Contains(bad, record) })
	}
}

func TestTheSearchFindsExactlyTheBadRecords(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		records := 1 + random.Int64N(300)
		bad := []int64{random.Int64N(records)}
		for range random.IntN(4) { // neighbours, and the last record
			bad = append(bad, min(bad[len(bad)-1]+1+random.Int64N(2)*random.Int64N(records), records-1))
		}
		bad = slices.Compact(bad)
		if s := searchOf(records, anyOf(bad...)); s.all() != nil || !slices.Equal(s.bad, bad) {
			t.Fatalf("of %d records it found %v, want %v", records, s.bad, bad)
		}
	}
}

func TestTheSearchCopesWithAMapperThatKeepsState(t *testing.T) {
	has := slices.Contains[[]int64]
	for name, kills := range map[string]func([]int64) bool{
		"needs its header":           func(fed []int64) bool { return len(fed) > 0 && fed[0] != 0 || has(fed, 700) },
		"needs a far earlier record": func(fed []int64) bool { return has(fed, 500) && !has(fed, 100) || has(fed, 700) },
		"dies after an earlier one":  func(fed []int64) bool { return has(fed, 100) && has(fed, 700) },
	} {
		if s := searchOf(1000, kills); s.next() != nil || !slices.Equal(s.bad, []int64{700}) {
			t.Errorf("a mapper that %s: it found %v, want [700]", name, s.bad)
		}
	}
}

func TestNoRecordIsBlamedForAnotherCause(t *testing.T) {
	for name, kills := range map[string]func([]int64) bool{
		"always dies":            func([]int64) bool { return true },
		"no longer dies":         func([]int64) bool { return false },
		"takes records in pairs": func(fed []int64) bool { return len(fed)%2 == 1 },
	} {
		s := searchOf(101, kills)
		if err := s.all(); !errors.Is(err, errNoBadRecord) || len(s.bad) > 0 {
			t.Errorf("a mapper that %s: it found %v, %v", name, s.bad, err)
		}
	}
}

func TestTooManyBadRecordsAreRefused(t *testing.T) {
	const records = maxBadRecords + 10
	s := &search{try: func(w window) (int64, bool, error) { // all are bad, and those left out come first
		return min(records, w.end), w.end > int64(len(w.without)), nil
	}}
	if err := s.all(); err == nil || !strings.Contains(err.Error(), "more than the limit") {
		t.Errorf("it found %d, %v", len(s.bad), err)
	}
}

func TestATrialsOwnErrorEndsTheSearch(t *testing.T) {
	broken := errors.New("the disk is broken")
	s := &search{try: func(window) (int64, bool, error) { return 0, false, broken }}
	if err := s.all(); !errors.Is(err, broken) {
		t.Errorf("it gave %v", err)
	}
}
