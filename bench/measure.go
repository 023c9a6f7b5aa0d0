package main

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A contest is a row whose inputs and tools are ready.
type contest struct {
	row
	machine    *machine
	contenders []contender // ours first
	result     rowResult
	seed       maphash.Seed
	checked    map[[2]uint64]bool // fingerprints of our output and another, or of ours twice
}

// A contender is a tool that is ready to run.
type contender struct {
	peer
	in     string
	factor float64 // by which its times are scaled
	result *toolResult
}

// prepare makes a row's inputs and installs its tools.
func prepare(m *machine, r row, v variant) (*contest, error) {
	tools := append([]peer{{name: "Tuskless", command: r.ours, install: r.install}}, r.peers...)
	c := &contest{row: r, machine: m, seed: maphash.MakeSeed(), checked: map[[2]uint64]bool{}}
	c.result = rowResult{Name: r.name, Input: r.input.describe(v), MaxPeak: r.maxPeak, Tools: make([]toolResult, len(tools))}
	for i, tool := range tools {
		c.result.Tools[i] = toolResult{Name: tool.name, Command: tool.command, Target: tool.target, Rival: tool.rival}
		next := contender{peer: tool, factor: 1, result: &c.result.Tools[i]}
		if err := next.prepare(m, r.input, v); err != nil {
			return c, err
		}
		c.contenders = append(c.contenders, next)
	}
	return c, nil
}

func (c *contender) prepare(m *machine, data dataset, v variant) (err error) {
	if err := m.setUp(c.install); err != nil {
		return err
	}
	if c.version != "" {
		if c.result.Version, err = m.version(c.version); err != nil {
			return err
		}
	}
	if c.input != nil {
		c.factor, data = float64(data.megabytes)/float64(c.input.megabytes), *c.input
	}
	c.in, err = data.provide(m, v)
	return err
}

// measure runs the commands in turn, and checks the outputs of every round. No run is discarded.
func (c *contest) measure(runs int) error {
	if _, err := c.machine.shell(c.before, c.contenders[0].in, ""); err != nil {
		return err
	}
	runs = min(runs, cmp.Or(c.maxRuns, runs))
	for i := range runs {
		log.Printf("%s: run %d of %d", c.name, i+1, runs)
		if err := c.playRound(c.playersOf(i)); err != nil {
			return err
		}
	}
	if peak := c.result.Tools[0].peak(); c.maxPeak > 0 && peak > c.maxPeak {
		return fmt.Errorf("peak memory was %s MiB, over the limit of %s", mebibytes(peak), mebibytes(c.maxPeak))
	}
	return nil
}

// playersOf returns those who run in a round. To save time it leaves out a rival whose best
// run is far behind the fastest rival's median. So the fastest always runs.
func (c *contest) playersOf(round int) []contender {
	leeway := 1.15
	if round == 1 {
		leeway = 1.5 // one run says little
	}
	return slices.DeleteFunc(slices.Clone(c.contenders), func(p contender) bool {
		if p.maxRuns > 0 && round >= p.maxRuns {
			return true
		}
		return round > 0 && p.rival && slices.Min(p.result.Seconds) > leeway*c.result.rivals()[0].median()
	})
}

// playRound adds one run to each player, of whom the first is ours.
// Bytes that have passed the check are not checked again.
func (c *contest) playRound(players []contender) error {
	parent := c.machine.scratch
	if c.inMemory {
		parent = "/dev/shm"
	}
	folder, err := os.MkdirTemp(parent, "round-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)

	r := round{machine: c.machine, input: players[0].in}
	var ours uint64
	var unchecked [][2]uint64
	for i, p := range players {
		out := output{p.name, filepath.Join(folder, fmt.Sprint("out", i))}
		if err := p.run(c.machine, out.path, r.input, i > 0); err != nil { // Tuskless syncs its own output
			return err
		}
		theirs := fingerprint(out.path, c.seed)
		if i == 0 {
			r.ours, ours = out, theirs
		}
		switch pair := [2]uint64{ours, theirs}; {
		case !p.yardstick && !c.checked[pair]:
			unchecked = append(unchecked, pair)
			if i > 0 {
				r.peers = append(r.peers, out)
			}
		case i > 0:
			if err := os.RemoveAll(out.path); err != nil {
				return err
			}
		}
	}
	if len(unchecked) == 0 {
		return nil
	}
	for _, pair := range unchecked {
		c.checked[pair] = pair[0] != 0 && pair[1] != 0
	}
	return c.check(r)
}

// run adds a run to the result.
func (c contender) run(m *machine, out, rowInput string, sync bool) error {
	if len(c.result.Seconds) == 0 {
		if err := eachFile(c.in, cache); err != nil {
			return err
		}
	}
	if _, err := m.shell(m.settle, "", ""); err != nil {
		return err
	}
	start := time.Now()
	used, err := m.shell(c.command, c.in, out)
	if _, absent := os.Stat(out); err == nil && absent == nil && sync {
		err = eachFile(out, (*os.File).Sync)
	}
	if err != nil {
		return err
	}
	took := time.Since(start)
	if c.timesItself {
		seconds, err := os.ReadFile(out + ".seconds")
		if took, _ = time.ParseDuration(string(seconds) + "s"); took == 0 {
			return fmt.Errorf("%s gave no time: %w", c.name, err)
		}
	}
	if c.plusHalf != "" {
		start = time.Now()
		if _, err := m.shell(c.plusHalf, rowInput, os.DevNull); err != nil {
			return err
		}
		took += time.Since(start) / 2
	}
	c.result.Seconds = append(c.result.Seconds, c.factor*took.Seconds())
	c.result.CPUSeconds = append(c.result.CPUSeconds, c.factor*used.cpu.Seconds())
	c.result.PeakBytes = append(c.result.PeakBytes, used.peak)
	return nil
}

// cache brings a file into the page cache.
func cache(file *os.File) error {
	_, err := io.Copy(io.Discard, file)
	return err
}

// fingerprint stands for the bytes of each file of an output. It is zero for one that
// cannot be read here, such as a cluster's.
func fingerprint(path string, seed maphash.Seed) uint64 {
	sum, buffer := uint64(1), make([]byte, 256<<10)
	err := eachFile(path, func(file *os.File) error {
		for {
			n, err := file.Read(buffer)
			sum = maphash.Comparable(seed, [2]uint64{sum, maphash.Bytes(seed, buffer[:n])})
			if err == io.EOF {
				return nil
			} else if err != nil {
				return err
			}
		}
	})
	if err != nil {
		return 0
	}
	return sum
}
