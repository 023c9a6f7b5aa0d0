package shuffle

import (
	"bytes"
	"math/bits"
	"slices"
)

// A head stands for a cursor's current record. As a 128-bit number it sorts as
// the record does, unless two long keys tie: it is 13 bytes of the key, a byte
// for the key's length up to longHead, and two for the cursor's number.
type head struct{ hi, lo uint64 }

const (
	headBytes  = 13
	longHead   = headBytes + 1
	cursorBits = 16
	cursorMask = 1<<cursorBits - 1
)

func (h head) cursor() int  { return int(h.lo & cursorMask) }
func (h head) isLong() bool { return byte(h.lo>>cursorBits) == longHead }
func (h head) isEnd() bool  { return h.lo == ones }

// ties reports whether two heads agree in all that they know of their keys.
func (h head) ties(other head) bool { return (h.hi^other.hi)|(h.lo^other.lo)>>cursorBits == 0 }

// A loserTree finds the cursor with the least record in one comparison a level.
type loserTree struct {
	cursors []cursor
	losers  []head // of the match at each inner node, from 1; cursor i is leaf len(losers)+i
	skip    int    // leading bytes that all keys share, which heads leave out
}

// head returns the head of cursor i, or one that loses to all if it has no record.
func (t *loserTree) head(i int, hasRecord bool) head {
	if !hasRecord {
		return head{ones, ones}
	}
	key := t.cursors[i].key
	key = key[min(t.skip, len(key)):]
	hi, lo := firstWords(key)
	return head{hi, lo&^(1<<24-1) | uint64(min(len(key), longHead))<<cursorBits | uint64(i)}
}

// build plays all matches between cursors that each have a record, and returns the winner.
func (t *loserTree) build() head {
	n := len(t.cursors)
	if n == 0 {
		return t.head(0, false)
	}
	t.losers = slices.Grow(t.losers[:0], n)[:n]
	return t.play(1)
}

func (t *loserTree) play(node int) head {
	if node >= len(t.losers) {
		return t.head(node-len(t.losers), true)
	}
	winner, loser := t.play(2*node), t.play(2*node+1)
	if t.less(loser, winner) {
		winner, loser = loser, winner
	}
	t.losers[node] = loser
	return winner
}

func (t *loserTree) less(a, b head) bool {
	if a.ties(b) && a.isLong() {
		if order := bytes.Compare(t.cursors[a.cursor()].key, t.cursors[b.cursor()].key); order != 0 {
			return order < 0
		}
	}
	return a.hi < b.hi || a.hi == b.hi && a.lo < b.lo
}

// replay returns the winner once the last one, cursor i, has moved on to h.
func (t *loserTree) replay(i int, h head) head {
	losers := t.losers
	for node := uint(len(losers)+i) / 2; node > 0; node /= 2 {
		rival := losers[node]
		// Who wins is as good as random, so the two change places by a mask and not a branch.
		_, swap := bits.Sub64(rival.lo, h.lo, 0)
		_, swap = bits.Sub64(rival.hi, h.hi, swap)
		if h.isLong() && h.ties(rival) {
			if swap = 0; t.less(rival, h) {
				swap = 1
			}
		}
		hi, lo := (h.hi^rival.hi)&-swap, (h.lo^rival.lo)&-swap
		losers[node] = head{rival.hi ^ hi, rival.lo ^ lo}
		h = head{h.hi ^ hi, h.lo ^ lo}
	}
	return h
}
