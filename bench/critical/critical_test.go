package main

import (
	"context"
	"crypto/sha256"
	"io"
	"math"
	"testing"
	"time"

	"example.com/tuskless/internal/inorder"
)

func poolOf(width, items int, each work) *pool {
	p := &pool{width: width}
	for range items {
		p.items = append(p.items, &each)
	}
	return p
}

func TestReplay(t *testing.T) {
	for name, c := range map[string]struct {
		pool           *pool
		onFour, onMany time.Duration
	}{
		"items fill the cores":      {poolOf(64, 8, work{own: 10}), 20, 10},
		"a narrow pool leaves some": {poolOf(2, 8, work{own: 10}), 40, 40},
		"turns follow one another":  {poolOf(64, 8, work{own: 10, turn: 5}), 45, 45},
		"inner pools share":         {poolOf(2, 2, work{own: 1, pools: []*pool{poolOf(8, 8, work{own: 10})}}), 41, 11},
	} {
		whole := work{own: 100, pools: []*pool{c.pool}}
		if four, many := whole.time(4), whole.time(math.MaxInt); four != 100+c.onFour || many != 100+c.onMany {
			t.Errorf("%s: %d on four cores, and %d on any number", name, four, many)
		}
	}
}

func TestATraceGivesThePoolsItemsAndTurns(t *testing.T) {
	data := make([]byte, 1<<20)
	whole, err := measure(func() error {
		return inorder.Write(t.Context(), sha256.New(), 12, 2, len(data), func(_ context.Context, _, _ int, out *inorder.Buffer) error {
			out.Bytes = append(out.Bytes, data...)
			return nil
		})
	})
	if err != nil || len(whole.pools) != 1 {
		t.Fatalf("the trace gave %+v, %v", whole, err)
	}
	p, turns := whole.pools[0], 0
	for _, item := range p.items {
		if item.turn > 0 && item.turn <= item.own {
			turns++
		}
	}
	if report(io.Discard, whole, 4); p.name != "inorder.Each" || p.width != 4 || turns != 12 {
		t.Errorf("the pool %s has %d goroutines and %d turns", p.name, p.width, turns)
	}
}
