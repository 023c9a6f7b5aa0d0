// Bench runs Tuskless and its peers in turn on seeded inputs, checks that their
// outputs agree, and prints times, ratios and peak memory. Start it with bench/run.
//
// It fails on a wrong output or a broken memory limit. A missed speed target
// only shows in the table.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

type options struct {
	variant
	runs             int
	results          string
	prepare, missing bool
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	var o options
	flag.IntVar(&o.runs, "runs", 5, "how often each command runs")
	flag.IntVar(&o.Seed, "seed", 1, "the seed of the inputs")
	flag.Float64Var(&o.Scale, "scale", 1, "what to multiply the size of each input by")
	flag.StringVar(&o.results, "json", "", "the `file` that results are saved in (default: one for each seed and scale, in the cache folder)")
	flag.BoolVar(&o.prepare, "prepare", false, "only make the inputs and install the peers")
	flag.BoolVar(&o.missing, "missing", false, "leave out the rows that have saved results")
	publish := flag.Bool("publish", false, "only put the saved results in docs/performance.md and its chart")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: bench/run [FLAG…] [ROW…]\n\nRows: %s\n\n", rowNames())
		flag.PrintDefaults()
	}
	flag.Parse()
	if o.runs < 1 || o.Scale <= 0 {
		log.Fatal("-runs and -scale must be above zero")
	}
	if o.results == "" {
		o.results = filepath.Join(cacheFolder(), fmt.Sprintf("results-seed%d-scale%g.json", o.Seed, o.Scale))
	}
	saved, err := loadReport(o.results, o.variant)
	switch {
	case err != nil:
	case !*publish:
		err = run(flag.Args(), o, saved)
	case flag.NArg() > 0:
		err = errors.New("-publish takes no rows: measure them first")
	default:
		err = saved.publish("docs/performance.md", "docs/performance.svg")
	}
	if err != nil {
		log.Fatal(err)
	}
}

// run measures rows, and saves each one's result as soon as it has it.
func run(names []string, o options, saved report) error {
	rows, err := selectRows(names)
	if err != nil {
		return err
	}
	if o.missing {
		rows = slices.DeleteFunc(rows, func(r row) bool { _, ok := saved.row(r.name); return ok })
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	m, err := newMachine(ctx)
	if err != nil {
		return err
	}
	defer m.close()
	m.settle = "sync"
	if err := m.build(programs); err != nil {
		return err
	}

	var results []rowResult
	var errs []error
	for _, row := range rows {
		start := time.Now()
		contest, err := prepare(m, row, o.variant)
		if err == nil && !o.prepare {
			err = contest.measure(o.runs)
		}
		if ctx.Err() != nil {
			errs = append(errs, context.Cause(ctx))
			break
		}
		if err != nil {
			contest.result.Error = err.Error()
			errs = append(errs, fmt.Errorf("%s: %w", row.name, err))
		}
		if !o.prepare {
			log.Printf("%s: %s, in %.0f s", row.name, contest.result.verdict(), time.Since(start).Seconds())
			results = append(results, contest.result)
			errs = append(errs, saved.add(contest.result, o.results))
		}
	}
	if len(results) > 0 {
		log.Printf("raw results are in %s", o.results)
		errs = append(errs, printTable(os.Stdout, results))
	}
	return errors.Join(errs...)
}

func selectRows(names []string) ([]row, error) {
	all := allRows()
	if len(names) == 0 {
		return slices.DeleteFunc(all, func(r row) bool { return r.onlyByName }), nil
	}
	var rows []row
	for _, name := range names {
		i := slices.IndexFunc(all, func(r row) bool { return r.name == name })
		if i < 0 {
			return nil, fmt.Errorf("no row is named %q (rows: %s; flags come first)", name, rowNames())
		}
		rows = append(rows, all[i])
	}
	return rows, nil
}

func rowNames() string {
	var names []string
	for _, row := range allRows() {
		names = append(names, row.name)
	}
	return strings.Join(names, ", ")
}
