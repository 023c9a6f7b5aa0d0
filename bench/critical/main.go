// Critical predicts a job's speed-up on more cores than the machine has, from an
// execution trace of one run with 64 threads:
//
//	go run ./bench/critical [-cores 16] [-reducers 1] [-output FOLDER] JOB INPUT...
//
// The run has one core, and each goroutine is charged the CPU time that the process used
// while it ran. The goroutines that one go statement starts are a pool, whose items of
// work are replayed in order, each on the core that is free first, with their turns at a
// file one after the other. All else counts as serial: the start of the process, the
// garbage collector, and whatever a goroutine does beside the pools that it starts.
//
// The replay knows nothing of disks, of memory bandwidth or of locks, but for those turns.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"math"
	"os"
	"runtime"
	"slices"
	"time"

	"example.com/tuskless"
	"example.com/tuskless/format/catalog"
	"example.com/tuskless/format/standard"
	"example.com/tuskless/jobs"
)

// drivers take the inputs that bench/gen makes: text, tera, weather, and orders for the last two.
var drivers = map[string]tuskless.Driver{
	"wordcount": jobs.WordCount,
	"sort":      jobs.Sort,
	"group": jobs.Group(catalog.Options{}, jobs.Grouping{By: []string{"station"}, Figures: []jobs.Figure{
		{Measure: jobs.Min, Field: "temperature"}, {Measure: jobs.Max, Field: "temperature"}, {Measure: jobs.Mean, Field: "temperature"},
	}}),
	"sort-by": jobs.SortRows(catalog.Options{}, jobs.Order{Field: "cents", ByNumber: true}),
	"join":    jobs.Join(catalog.Options{}, jobs.Matching{Left: []string{"customer"}, Right: []string{"customer"}}),
}

func main() {
	var options tuskless.Options
	flag.IntVar(&options.Threads, "threads", 64, "of the traced run")
	flag.IntVar(&options.Reducers, "reducers", 0, "the number of part files")
	cores := flag.Int("cores", 16, "to predict for")
	folder := flag.String("output", "/var/tmp", "where to write for a moment")
	flag.Parse()
	log.SetFlags(0)
	driver := drivers[flag.Arg(0)]
	if driver == nil {
		log.Fatalf("name a job and its inputs. The jobs are %v", slices.Sorted(maps.Keys(drivers)))
	}
	standard.Register()
	output, err := os.MkdirTemp(*folder, "critical")
	if err != nil {
		log.Fatal(err)
	}
	whole, err := measure(func() error {
		_, err := driver(context.Background(), tuskless.Paths{Inputs: flag.Args()[1:], Output: output + "/out"}, options)
		return err
	})
	if _ = os.RemoveAll(output); err != nil {
		log.Fatal(err)
	}
	report(os.Stdout, whole, *cores)
}

// measure runs a job on one core, and returns its work.
func measure(job func() error) (*work, error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	recorded := new(bytes.Buffer)
	if err := record(recorded, job); err != nil {
		return nil, err
	}
	return read(recorded)
}

func report(w io.Writer, whole *work, cores int) {
	total, predicted := whole.total(), whole.time(cores)
	fmt.Fprintf(w, "CPU time %s, of which on the critical path %s\n", ms(total), ms(whole.time(math.MaxInt)))
	fmt.Fprintf(w, "predicted on %d cores: %s, or %.1f times as fast\n", cores, ms(predicted), total.Seconds()/predicted.Seconds())
	explain(w, whole, cores, "  ")
}

// explain lists where the time goes, down the longest item of each pool.
func explain(w io.Writer, item *work, cores int, indent string) {
	const worthALine = 500 * time.Microsecond
	fmt.Fprintf(w, "%s%s serial\n", indent, ms(item.own))
	for _, p := range item.pools {
		if elapsed := p.time(cores); elapsed >= worthALine {
			var turns time.Duration
			for _, item := range p.items {
				turns += item.turn
			}
			fmt.Fprintf(w, "%s%s for %s on %d goroutines, with %s in turns: %s\n", indent, ms(elapsed), ms(p.total()), p.width, ms(turns), p.name)
			longest := slices.MaxFunc(p.items, func(a, b *work) int { return int(a.time(cores) - b.time(cores)) })
			explain(w, longest, cores, indent+"  ")
		}
	}
}

func ms(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }
