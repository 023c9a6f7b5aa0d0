//go:build linux

package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"
)

// coverage counts the runs, kills and retries of all rounds.
type coverage struct {
	rounds, failed, runs, looks int
	kills                       [blows][phases]int
	whileSpilling               int
	retried, gaveUp             int // runs whose child was killed
	reused                      int
	slowestStop                 time.Duration
}

func (c *coverage) addRun(b blow, e *engine) {
	c.runs++
	c.reused += e.tasksReused()
	switch {
	case b != killChild:
	case !e.succeeded():
		c.gaveUp++
	case strings.Contains(e.log(), "attempt 1 failed"):
		c.retried++
	}
}

func (c *coverage) print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "kills\tstart\tmap\treduce\tcommit\tclean-up\ttoo late")
	for b, counts := range c.kills {
		fmt.Fprint(table, blow(b))
		for _, count := range counts {
			fmt.Fprintf(table, "\t%d", count)
		}
		fmt.Fprintln(table)
	}
	fmt.Fprintf(table, "%d runs, %d looks at the output, %d kills with a spill open\n", c.runs, c.looks, c.whileSpilling)
	fmt.Fprintf(table, "after a child's death, %d jobs retried and %d failed with no output\n", c.retried, c.gaveUp)
	fmt.Fprintf(table, "%d tasks reused; the slowest stop on TERM or INT took %v\n", c.reused, c.slowestStop.Round(time.Millisecond))
	return table.Flush()
}

func (c *coverage) verdict() error {
	hits := 0
	for _, counts := range c.kills {
		hits += counts[mapping] + counts[reducing] + counts[committing]
	}
	switch {
	case c.failed > 0:
		return fmt.Errorf("%d rounds failed", c.failed)
	case hits == 0:
		return errors.New("no kill hit a running job")
	}
	return nil
}
