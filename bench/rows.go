package main

import (
	"fmt"
	"runtime"
	"slices"
)

// A row is one comparison. Its commands are run by bash in the checkout, with
// our programs on PATH. They read $IN and write $OUT, a file or a folder.
type row struct {
	name    string
	input   dataset
	ours    string
	peers   []peer
	check   check
	maxPeak int64 // if set, the row fails when we use more bytes of memory
	maxRuns int   // if set, caps -runs

	install    string // a command that gets what ours needs
	before     string // a command that is run once, untimed, when $IN is ready
	inMemory   bool   // puts all outputs on tmpfs
	onlyByName bool   // leaves the row out of a run of all
}

// programs are the packages that commands may call by name.
var programs = []string{
	"./cmd/tuskless", "./bench/gen", "./bench/onekey", "./bench/flowcount", "./bench/flowweather", "./bench/floworders", "./bench/flowevents",
	"./examples/events", "./examples/sumbycountry", "./examples/sumbyuser", "./examples/pagerank", "./examples/wordcount",
}

const (
	mebibyte = 1 << 20

	awkMap       = "awk -f examples/streaming/map.awk"
	awkReduce    = "awk -f examples/streaming/reduce.awk"
	awkAggregate = "awk -f bench/aggregate.awk"

	wordCount    = `tuskless wordcount "$IN" "$OUT"`
	sortLines    = `tuskless sort "$IN" "$OUT"`
	countRecords = `tuskless records --count "$IN" >"$OUT"`
	groupWeather = `tuskless group "$IN" "$OUT" --by station --min temperature --max temperature --mean temperature`
	groupOrders  = `tuskless group "$IN" "$OUT" --by country --sum cents`
	groupEvents  = `tuskless group "$IN" "$OUT" --by user --sum bytes`

	streaming = `-input "$IN" -output "$OUT" -numReduceTasks 2`
	awkJob    = streaming + ` -mapper '` + awkMap + `' -reducer '` + awkReduce + `'`
)

func allRows() []row {
	return slices.Concat(lineRows(), tableRows(), libraryRows(), grepRows(), readingRows(),
		pythonRows(), streamingRows(), memoryRows(), hardRows(), yarnRows())
}

// lineRows are jobs on lines of text. Every tool writes its result in order of key.
func lineRows() []row {
	const sumByUser = `sumbyuser "$IN" "$OUT"`
	return []row{{
		name: "wordcount", input: text, ours: wordCount, check: sameSortedLines,
		peers: append(fastestEngine(2, "words"), hadoopWordCount(), oneThread(wordCount)),
	}, {
		name: "wordcount-go", input: goSource, ours: wordCount, check: sameSortedLines,
		peers: append(fastestEngine(2, "real-words"), hadoopWordCount(), oneThread(wordCount)),
	}, {
		name: "sort-tmpfs", input: tera, ours: sortLines, check: sameBytes, inMemory: true,
		peers: append(fastestEngine(4, "sort"), oneThread(sortLines)),
	}, {
		name: "sort-disk", input: tera, ours: sortLines, check: sameBytes,
		peers: append(fastestOf(2, append(onEngines("sort"), gnuSorts()...)...),
			peer{name: "a synced copy", target: 1 / 1.25, yardstick: true, command: `cp "$IN" "$OUT"`}),
	}, {
		name: "sumbyuser", input: generated("logs", 500), ours: sumByUser, check: sameBytes,
		peers: append(fastestEngine(3, "logs"), oneThread(sumByUser)),
	}, {
		name: "small-files", input: smallFiles, ours: `tuskless wordcount "$IN/small" "$OUT"`, check: sameBytes,
		peers: []peer{{
			name: "cat, and Tuskless on one file", target: 1 / 1.5,
			command: `cat "$IN"/small/* >/dev/null && tuskless wordcount "$IN/whole" "$OUT"`,
		}},
	}}
}

// tableRows are the commands on rows. Each peer writes the format that we write, and
// keeps the order that our command promises, although SQL alone would promise none.
func tableRows() []row {
	onRows := func(name string, input dataset, ours string, target float64, format string) row {
		return row{name: name, input: input, ours: ours, peers: fastestEngine(target, name), check: sameRows(format)}
	}
	slow := datatrove()
	slow.maxRuns = 1
	return []row{
		// In order of key.
		onRows("weather", weather, groupWeather, 2, "csv"),
		onRows("orders", orders, groupOrders, 2, "csv"),
		onRows("events", events, groupEvents, 2, "jsonl"),
		onRows("parquet", eventsParquet, groupEvents, 1, "parquet"),
		// In input order, with zstd. We find the schema from all rows, and the peers from a sample.
		onRows("convert", events, `tuskless convert "$IN" "$OUT" --to parquet`, 1.5, "parquet"),
		// In the order of the orders.
		onRows("join", ordersAndCustomers, `tuskless join "$IN/orders.csv" "$IN/customers.csv" "$OUT" --on customer`, 2, "csv"),
		// Ties stay in input order.
		onRows("sort-by", orders, `tuskless sort "$IN" "$OUT" --by cents:n`, 2, "csv"),
		// The first of each set, in input order.
		onRows("dedup", generated("docs.jsonl", 500), `tuskless dedup "$IN" "$OUT" --by text`, 2, "jsonl"),
		{
			name: "near", input: generated("docs.jsonl", 50), ours: `tuskless dedup "$IN" "$OUT" --by text --near 0.8`,
			peers: fastestOf(5, rensa(), slow), check: nearlySameIDs(0.001),
		},
	}
}

// libraryRows are programs that a user would write.
func libraryRows() []row {
	plainly := func(name string, input dataset, command, format string) row {
		return row{
			name: "flow-" + name, input: input, ours: "flow" + name + ` "$IN" "$OUT"`, check: sameRows(format),
			peers: []peer{{name: "tuskless group", target: 1 / 1.3, command: command}},
		}
	}
	return []row{
		plainly("weather", weather, groupWeather, "csv"),
		plainly("orders", orders, groupOrders, "csv"),
		plainly("events", events, groupEvents, "jsonl"),
		{
			name: "flow-wordcount", input: text, ours: `flowcount "$IN" "$OUT"`, check: sameBytes,
			peers: []peer{{name: "Tuskless as a Job", target: 1 / 1.15, command: `wordcount "$IN" "$OUT"`}},
		},
		{name: "job-orders", input: orders, ours: `sumbycountry "$IN" "$OUT"`, peers: fastestEngine(1, "orders"), check: sameRows("csv")},
		{name: "job-events", input: events, ours: `events "$IN" "$OUT"`, peers: fastestEngine(1.5, "events"), check: sameRows("jsonl")},
		{
			name: "pagerank", input: generated("edges", 50), ours: `pagerank "$IN" "$OUT"`,
			peers: fastestOf(1.5, duckDB("pagerank")), check: closeNumbers(1e-9),
		},
	}
}

// grepRows spare the pipeline its last sort, by count, which our time includes.
func grepRows() []row {
	const byCount = `sed -E 's/^ *([0-9]+) /\1\t/' | sort -s -k1,1nr`
	grep := func(name string, input dataset, pattern string, target float64) row {
		return row{
			name: "grep-" + name, input: input, ours: `tuskless grep "$IN" "$OUT" '` + pattern + `'`,
			peers: fastestOf(target, ripgrep(pattern)), check: tidied(byCount, sameBytes),
		}
	}
	logs := generated("logs", 500)
	return []row{
		grep("errors", text, `(?i)error|warn|fatal`, 0.5),
		grep("ing", text, `[a-z]+ing\b`, 0.5),
		grep("users", logs, `user[0-9]*7`, 4),
		grep("items", logs, `item/[0-9]+`, 4),
	}
}

func readingRows() []row {
	// One thread must decode the file, while all may map.
	words := func(name string, input dataset) row {
		return row{name: name, input: input, ours: wordCount, check: sameBytes, peers: []peer{{
			name: "Tuskless on plain text, plus half its time to decode", target: 1 / 1.1,
			command: wordCount, input: &text, plusHalf: countRecords + " --threads 1",
		}}}
	}
	count := func(name string, input dataset, decode string, p peer) row {
		p.command, p.yardstick = p.name+` "$IN" >/dev/null`, true
		return row{name: name, input: input, ours: countRecords, check: sameAs(decode + ` "$IN" | wc -l`), peers: []peer{p}}
	}
	lbzip2 := fmt.Sprint("lbzip2 -dc -n", runtime.GOMAXPROCS(0))
	return []row{
		words("wordcount-gz", textGzip),
		words("wordcount-zst", textZstd),
		count("count", text, "cat", peer{name: "wc -l", target: 1.0 / 4, version: "wc --version"}),
		count("count-bz2", generated("text", 100).filtered(".bz2", "", "lbzip2"), lbzip2,
			peer{name: lbzip2, target: 1, rival: true, version: "lbzip2 --version"}),
		count("count-gz", textGzip, "pigz -dc", peer{name: "pigz -dc", target: 1 / 1.3, rival: true, install: pigz, version: "pigz --version"}),
	}
}

// pythonRows count the interpreter's start, for us and for the pool.
func pythonRows() []row {
	const venv = `"$CACHE/ours"`
	functions := func(job string, input dataset) row {
		command := func(tool string) string {
			return fmt.Sprintf(`%s/bin/python bench/functions.py %s %s %d "$IN" "$OUT"`, venv, tool, job, runtime.GOMAXPROCS(0))
		}
		return row{
			name: "python-" + job, input: input, ours: command("tuskless"), check: sameBytes,
			install: fmt.Sprintf(`python3 -m venv %[1]s && %[1]s/bin/pip install --quiet --force-reinstall ./python`, venv),
			peers:   fastestOf(2, peer{name: "Python with a pool", command: command("pool"), version: "python3 --version"}),
		}
	}
	return []row{functions("wordcount", generated("text", 100)), functions("events", generated("events.jsonl", 100))}
}

func streamingRows() []row {
	const oneLine = `-input "$IN" -output "$OUT" -mapper cat -reducer cat`
	pipeline := awkMap + ` "$IN" | ` + sortCommand("64M") + ` | ` + awkReduce
	return []row{{
		name: "streaming", input: generated("text", 100), ours: "tuskless streaming " + awkJob, check: sameSortedLines,
		peers: append(fastestOf(2.5, peer{name: "map | sort | reduce", command: pipeline + ` >"$OUT"`}), hadoopStreaming(4, 1, awkJob)),
	}, {
		name: "aggregate", input: generated("text", 100), check: sameLinesAs(pipeline),
		ours: "tuskless streaming " + streaming + ` -mapper '` + awkAggregate + `' -reducer aggregate`,
		peers: []peer{{
			name: "the mappers alone", target: 1 / 1.5, yardstick: true,
			command: fmt.Sprintf(`for i in $(seq %[1]d); do split -n l/$i/%[1]d "$IN" | %s >/dev/null & done; wait`,
				runtime.GOMAXPROCS(0), awkAggregate),
		}},
	}, {
		name: "one-line", input: dataset{name: "one line", command: `echo hello >"$OUT"`}, check: sameBytes,
		ours: "tuskless streaming " + oneLine, peers: []peer{hadoopStreaming(100, 0, oneLine)},
	}}
}

func memoryRows() []row {
	const sortIn256 = sortLines + " --memory 256MiB"
	gnu := gnuSort("256M", "")
	gnu.maxRuns = 1
	return []row{{
		name: "sort-256MiB", input: generated("tera", 5000), ours: sortIn256, check: inputSorted,
		peers: append(fastestOf(1.5, gnu),
			peer{name: "Tuskless on 500 MB, times ten", command: sortIn256, target: 1 / 1.5, yardstick: true, input: &tera}),
		maxPeak: 1.25 * 256 * mebibyte, maxRuns: 3,
	}, {
		name: "sort-64MiB", input: generated("tera", 2000), check: inputSorted,
		ours:    `ulimit -n 256 && ` + sortLines + ` --memory 64MiB`,
		maxPeak: 1.25 * 64 * mebibyte, maxRuns: 1,
	}, {
		name: "large-64MiB", input: generated("large", 200), check: inputSorted,
		ours:    sortLines + ` --memory 64MiB --threads 16`,
		maxPeak: 1.25 * 64 * mebibyte, maxRuns: 1,
	}, {
		name: "onekey-64MiB", input: generated("tera", 100), check: sameAs(`printf '%d\t0\n' $(wc -c <"$IN")`),
		ours:    `ulimit -n 256 && onekey --memory 64MiB "$IN" "$OUT"`,
		maxPeak: 1.25 * 64 * mebibyte, maxRuns: 1,
	}}
}

// hardRows are the shapes on which sorters and combiners tend to fall down.
func hardRows() []row {
	const size = 200
	sorting := func(name string, input dataset, flags string) row {
		return row{name: name, input: input, ours: sortLines + flags, check: sameBytes, peers: fastestOf(1, gnuSorts()...)}
	}
	return []row{
		sorting("urls", generated("urls", size), ""),
		sorting("sorted", generated("tera", size).filtered("-sorted", "", "sort"), ""),
		sorting("reversed", generated("tera", size).filtered("-reversed", "", "sort -r"), ""),
		sorting("one-hot-key", generated("skewed", size), ""),
		sorting("large-values", generated("large", size), ""),
		sorting("1000-reducers", generated("tera", size), " -D mapreduce.job.reduces=1000"),
		{
			name: "distinct-keys", ours: wordCount, check: tidied(`awk '{ print $2 "\t" $1 }'`, sameBytes),
			input: dataset{name: "distinct words", megabytes: size / 2, command: `gen tera $((MB * 9)) $SEED | cut -f1 >"$OUT"`},
			peers: fastestOf(1, peer{name: "sort | uniq -c", command: sortCommand("64M") + ` "$IN" | uniq -c >"$OUT"`}),
		}, {
			name: "key-fields", input: generated("logs", size), check: sameBytes,
			ours: `tuskless streaming -input "$IN" -output "$OUT" -mapper cat -D stream.num.map.output.key.fields=3` +
				` -D mapreduce.job.output.key.comparator.class=KeyFieldBasedComparator` +
				` -D mapreduce.partition.keycomparator.options=-k2,2nr`,
			peers: fastestOf(1, gnuSort("64M", " -k2,2nr")),
		},
	}
}
