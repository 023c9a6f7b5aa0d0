package fsshell

import (
	"context"
	"slices"

	"example.com/tuskless/internal/inorder"
)

// A small file's copy is mostly waiting for a store's answers, so several are made at once.
const (
	smallFile     = 4 << 20
	copiesAtOnce  = 16
	smallFileRead = 256 << 10
)

// eachInTurn is each, for a function that eachCopy would also take.
func (c *call) eachInTurn(items []item, do func(*call, item) error) {
	c.each(items, func(it item) error { return do(c, it) })
}

// eachCopy is eachInTurn, but small files that follow each other are done together, each with a
// call of its own that may not print. Their errors are still reported in order.
func (c *call) eachCopy(items []item, do func(*call, item) error) {
	for len(items) > 0 {
		names := map[string]bool{}
		n := slices.IndexFunc(items, func(it item) bool {
			repeats := names[it.base()] // and so has the same target, where the order matters
			names[it.base()] = true
			return repeats || !it.Mode.IsRegular() || it.Size > smallFile
		})
		if n < 0 {
			n = len(items)
		}
		if n = max(n, 1); n == 1 {
			c.eachInTurn(items[:1], do)
		} else {
			c.together(items[:n], do)
		}
		items = items[n:]
	}
}

func (c *call) together(items []item, do func(*call, item) error) {
	c.delayExit()
	threads := min(copiesAtOnce, len(items))
	idle, errs := make(chan *call, threads), make([]error, len(items))
	for range threads {
		own := *c
		own.Progress, own.out, own.buffer, own.accounts = nil, nil, make([]byte, smallFileRead), map[account]string{}
		idle <- &own
	}
	_ = inorder.Each(c.ctx, len(items), threads, func(_ context.Context, i int) error {
		own := <-idle
		errs[i] = at(items[i].shown, do(own, items[i]))
		idle <- own
		return c.ctx.Err() // Run reports it
	})
	for _, err := range errs {
		c.report(err)
	}
}
