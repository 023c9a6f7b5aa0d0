package main

import (
	"context"
	"fmt"
	"io"
	"path"
	"runtime/trace"
	"strconv"
	"strings"
	"sync"
	"time"

	parser "golang.org/x/exp/trace"
	"golang.org/x/sys/unix"

	"example.com/tuskless/internal/inorder"
)

// clockCategory is that of the trace's notes of the process's CPU time. The trace's own times
// are those of the wall, which go on while another process has the core.
const clockCategory = "cpu"

// record writes a trace of job, with a note of the CPU time at nearly each change of goroutine.
func record(w io.Writer, job func() error) error {
	if err := trace.Start(w); err != nil {
		return err
	}
	defer trace.Stop()
	var noting sync.WaitGroup
	defer noting.Wait()
	running, stop := context.WithCancel(context.Background())
	defer stop()
	noting.Go(func() {
		for ; running.Err() == nil; time.Sleep(500 * time.Microsecond) {
			note()
		}
	})
	note()
	defer note()
	return job()
}

// note reads the clock again if the goroutine lost its core, since the time would be stale.
func note() {
	for {
		var used unix.Timespec
		began := time.Now()
		_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &used) // every system has this clock
		if time.Since(began) < 100*time.Microsecond {
			trace.Log(context.Background(), clockCategory, strconv.FormatInt(used.Nano(), 10))
			return
		}
	}
}

// A goroutine is what the reader knows of one, as far as it has read.
type goroutine struct {
	outer, work *work // work is outer, or the item that it is at
	pool        *pool
	inTurn      bool
	isTracer    bool
	atDisk      bool
	busySince   parser.Time // or zero
}

// A stint is wall time in which a goroutine was busy, since the last note of the CPU time.
type stint struct {
	goroutine
	length time.Duration
}

type reader struct {
	whole      *work
	goroutines map[parser.GoID]*goroutine
	stints     []stint
	cpu        time.Duration
}

// read returns the work of the process whose trace [record] wrote.
func read(recorded io.Reader) (*work, error) {
	events, err := parser.NewReader(recorded)
	r := reader{whole: new(work), goroutines: map[parser.GoID]*goroutine{}}
	for err == nil {
		var event parser.Event
		if event, err = events.ReadEvent(); err == nil {
			err = r.take(event)
		}
	}
	if err != io.EOF {
		return nil, fmt.Errorf("reading the trace: %w", err)
	}
	return r.whole, nil
}

func (r *reader) take(e parser.Event) error {
	switch kind := e.Kind(); {
	case kind == parser.EventStateTransition && e.StateTransition().Resource.Kind == parser.ResourceGoroutine:
		r.transit(e)
	case kind == parser.EventRegionBegin || kind == parser.EventRegionEnd:
		g, begins := r.goroutine(e.Goroutine()), kind == parser.EventRegionBegin
		r.endStint(g, e.Time())
		switch region := e.Region().Type; {
		case region == inorder.TurnRegion:
			g.inTurn = begins
		case region == inorder.ItemRegion && begins && g.pool != nil:
			g.work = new(work)
			g.pool.items = append(g.pool.items, g.work)
		case region == inorder.ItemRegion:
			g.work = g.outer
		}
	case kind == parser.EventLog && e.Log().Category == clockCategory:
		cpu, err := strconv.ParseInt(e.Log().Message, 10, 64)
		r.charge(e.Time(), time.Duration(cpu))
		return err
	}
	return nil
}

// goroutine takes one that it has not seen start for serial.
func (r *reader) goroutine(id parser.GoID) *goroutine {
	if r.goroutines[id] == nil {
		r.goroutines[id] = &goroutine{outer: r.whole, work: r.whole}
	}
	return r.goroutines[id]
}

func (r *reader) transit(e parser.Event) {
	change := e.StateTransition()
	id := change.Resource.Goroutine()
	g := r.goroutine(id)
	r.endStint(g, e.Time())
	g.busySince = 0
	switch from, to := change.Goroutine(); {
	case from == parser.GoNotExist:
		r.start(g, e)
	case to == parser.GoRunning, to == parser.GoSyscall:
		g.busySince, g.atDisk = e.Time(), to == parser.GoSyscall && waitsForDisk(e.Stack())
	case to == parser.GoNotExist:
		if delete(r.goroutines, id); g.pool != nil {
			g.pool.alive--
		}
	}
}

func waitsForDisk(stack parser.Stack) bool {
	return caller(stack, "syscall.Fsync") != "" || caller(stack, "syscall.Pwrite") != ""
}

// start puts a new goroutine in its pool, unless it is the runtime's or the tracer's.
func (r *reader) start(g *goroutine, e parser.Event) {
	name, starter := caller(e.Stack(), "example.com/"), caller(e.Stack(), "")
	// Only the tracer's start before the first note.
	if g.isTracer = r.cpu == 0; g.isTracer || name == "" || strings.HasPrefix(starter, "runtime.") {
		return
	}
	parent := r.goroutine(e.Goroutine()).work
	for _, p := range parent.pools {
		if p.name == name && p.alive > 0 {
			g.pool = p
		}
	}
	if g.pool == nil {
		g.pool = &pool{name: name}
		parent.pools = append(parent.pools, g.pool)
	}
	g.outer = new(work)
	g.work, g.pool.items = g.outer, append(g.pool.items, g.outer)
	g.pool.alive++
	g.pool.width = max(g.pool.width, g.pool.alive)
}

// caller returns the innermost function of a stack whose full name has a prefix.
func caller(stack parser.Stack, prefix string) string {
	for frame := range stack.Frames() {
		if strings.HasPrefix(frame.Func, prefix) {
			return path.Base(frame.Func)
		}
	}
	return ""
}

func (r *reader) endStint(g *goroutine, now parser.Time) {
	if g.busySince != 0 {
		r.stints = append(r.stints, stint{*g, now.Sub(g.busySince)})
		g.busySince = now
	}
}

// charge divides the CPU time since the last note among the stints. Those that
// mostly wait for a disk get only what the others cannot have used.
func (r *reader) charge(now parser.Time, cpu time.Duration) {
	for _, g := range r.goroutines {
		r.endStint(g, now)
	}
	wall := map[bool]time.Duration{} // by atDisk
	for _, s := range r.stints {
		wall[s.atDisk] += s.length
	}
	used := map[bool]time.Duration{false: cpu - r.cpu}
	if wall[true] > 0 && used[false] > wall[false] {
		used[false], used[true] = wall[false], used[false]-wall[false]
	}
	for _, s := range r.stints {
		if s.isTracer {
			continue
		}
		share := time.Duration(float64(used[s.atDisk]) * float64(s.length) / float64(max(wall[s.atDisk], 1)))
		if s.work.own += share; s.inTurn {
			s.work.turn += share
		}
	}
	r.stints, r.cpu = r.stints[:0], cpu
}
