package main

import (
	"cmp"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A contender is a tool that is ready to run.
type contender struct {
	peer
	in     string
	factor float64 // by which its times are scaled
	result *toolResult
}

// measure runs a row's commands in turn, and checks the outputs of every round.
func measure(m *machine, r row, runs int, scale float64) (rowResult, error) {
	tools := append([]peer{{name: "Tuskless", command: r.ours}}, r.peers...)
	result := rowResult{Name: r.name, Input: r.input.scaled(scale).String(), MaxPeak: r.maxPeak, Tools: make([]toolResult, len(tools))}
	contenders := make([]contender, len(tools))
	for i, tool := range tools {
		result.Tools[i] = toolResult{Name: tool.name, Command: tool.command, Target: tool.target}
		contenders[i] = contender{peer: tool, factor: 1, result: &result.Tools[i]}
		if err := contenders[i].prepare(m, r.input, scale); err != nil {
			return result, err
		}
	}
	if _, err := m.shell(r.before, contenders[0].in, ""); err != nil {
		return result, err
	}
	runs = min(runs, cmp.Or(r.maxRuns, runs))
	for i := range runs {
		log.Printf("%s: run %d of %d", r.name, i+1, runs)
		contenders = slices.DeleteFunc(contenders, func(c contender) bool { return c.maxRuns > 0 && i >= c.maxRuns })
		if err := playRound(m, contenders, r.check); err != nil {
			return result, err
		}
	}
	if peak := result.Tools[0].peak(); r.maxPeak > 0 && peak > r.maxPeak {
		return result, fmt.Errorf("peak memory was %s MiB, over the limit of %s", mebibytes(peak), mebibytes(r.maxPeak))
	}
	return result, nil
}

func (c *contender) prepare(m *machine, data dataset, scale float64) (err error) {
	if c.install != nil {
		if err := c.install(m); err != nil {
			return err
		}
	}
	if c.input != nil {
		c.factor, data = float64(data.megabytes)/float64(c.input.megabytes), *c.input
	}
	if c.in, err = data.scaled(scale).provide(m); err != nil {
		return err
	}
	return eachFile(c.in, warm)
}

// playRound adds one run to each contender. The first is ours.
func playRound(m *machine, contenders []contender, check check) error {
	folder, err := os.MkdirTemp(m.scratch, "round-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)

	var outputs []output
	for i, c := range contenders {
		out, err := c.runUndisturbed(m, filepath.Join(folder, fmt.Sprint("out", i)), i > 0) // Tuskless syncs its own output
		if err != nil {
			return err
		}
		if !c.yardstick {
			outputs = append(outputs, output{c.name, out})
		}
	}
	return check(round{machine: m, input: contenders[0].in, ours: outputs[0], peers: outputs[1:]})
}

// runUndisturbed adds a run to the result, and returns its output's path. It starts
// again, a few times at most, if the machine's host withheld the CPUs.
func (c contender) runUndisturbed(m *machine, stem string, sync bool) (out string, err error) {
	const tries, leastStolen, stolenShare = 4, 30 * time.Millisecond, 0.03
	for try := 1; ; try++ {
		if err := os.RemoveAll(out); err != nil {
			return "", err
		}
		out = fmt.Sprint(stem, "-", try) // an output on a cluster stays
		if _, err := m.shell(m.settle, "", ""); err != nil {
			return "", err
		}
		before, start := stolenTime(), time.Now()
		used, err := m.shell(c.command, c.in, out)
		if _, absent := os.Stat(out); err == nil && absent == nil && sync {
			err = eachFile(out, (*os.File).Sync)
		}
		if err != nil {
			return "", err
		}
		took, stolen := time.Since(start), stolenTime()-before
		if c.timesItself {
			seconds, err := os.ReadFile(out + ".seconds")
			if took, _ = time.ParseDuration(string(seconds) + "s"); took == 0 {
				return "", fmt.Errorf("%s gave no time: %w", c.name, err)
			}
		}
		c.result.PeakBytes = append(c.result.PeakBytes, used.peak)
		if try < tries && stolen >= leastStolen && stolen.Seconds() > stolenShare*max(used.cpu, took).Seconds() {
			c.result.Disturbed = append(c.result.Disturbed, c.factor*took.Seconds())
			continue
		}
		c.result.Seconds = append(c.result.Seconds, c.factor*took.Seconds())
		c.result.CPUSeconds = append(c.result.CPUSeconds, c.factor*used.cpu.Seconds())
		return out, nil
	}
}

// warm brings a file into the page cache.
func warm(file *os.File) error {
	_, err := io.Copy(io.Discard, file)
	return err
}
