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

	before     string // a command that is run once, untimed, when $IN is ready
	onlyByName bool   // leaves the row out of a run of all
}

// A peer is another tool that does a row's work.
type peer struct {
	name    string
	command string
	target  float64              // its time over ours should be at least this
	install func(*machine) error // may be nil
	maxRuns int                  // if set, caps -runs
	// timesItself tells that the command writes its own seconds, without its start, to $OUT.seconds.
	timesItself bool
	// A yardstick does other work, so its output is not compared with ours.
	yardstick bool
	// input, if set, is a smaller one than ours, and times are scaled up to match.
	input *dataset
}

// programs are the packages that commands may call by name.
var programs = []string{"./cmd/tuskless", "./examples/sumbyuser", "./bench/gen", "./bench/onekey", "./bench/warm",
	"./examples/events", "./examples/sumbycountry", "./examples/pagerank", "./examples/wordcount", "./bench/flowcount"}

const (
	mebibyte = 1 << 20

	awkMap       = "awk -f examples/streaming/map.awk"
	awkReduce    = "awk -f examples/streaming/reduce.awk"
	awkAggregate = "awk -f bench/aggregate.awk"

	wordCount = `tuskless wordcount "$IN" "$OUT"`
	sortLines = `tuskless sort "$IN" "$OUT"`
	streaming = `-input "$IN" -output "$OUT" -numReduceTasks 2`
	awkJob    = streaming + ` -mapper '` + awkMap + `' -reducer '` + awkReduce + `'`
)

func allRows() []row {
	return slices.Concat(jobRows(), pipelineRows(), pythonRows(), streamingRows(), readingRows(), memoryRows(), hardRows(), yarnRows())
}

func jobRows() []row {
	const sumByUser = `sumbyuser "$IN" "$OUT"`
	return []row{{
		name: "wordcount", input: generated("text", 500), ours: wordCount, check: sameSortedLines,
		peers: []peer{duckDBWords("line"), hadoopWordCount(), oneThread(wordCount)},
	}, {
		name: "wordcount-go", input: goSource, ours: wordCount, check: sameSortedLines,
		peers: []peer{duckDBWords("replace(replace(line, chr(9), ' '), chr(12), ' ')"), hadoopWordCount(), oneThread(wordCount)},
	}, {
		name: "sort", input: generated("tera", 500), ours: sortLines, check: sameBytes,
		peers: []peer{
			duckDB(2, `\t`, "k: 'varchar', v: 'varchar'", "select * from t order by k"),
			gnuSort(2, "64M", ""), gnuSort(2, "2G", ""), // which is faster depends on the machine
			oneThread(sortLines),
		},
	}, {
		name: "sumbyuser", input: generated("logs", 500), ours: sumByUser, check: sameBytes,
		peers: []peer{
			duckDB(1.3, `\t`, "u: 'varchar', time: 'bigint', url: 'varchar', size: 'integer'",
				"select u, sum(size) from t group by u order by u"),
			oneThread(sumByUser),
		},
	}, {
		name: "orders", input: generated("orders", 500), ours: `sumbycountry "$IN" "$OUT"`, check: sameBytes,
		peers: []peer{inPython("Polars", "orders", 1)},
	}, {
		name: "events", input: generated("events", 500), ours: `events "$IN" "$OUT"`, check: sameBytes,
		peers: []peer{inPython("DuckDB", "events", 1.5)},
	}, {
		name: "small-files", input: smallFiles, ours: `tuskless wordcount "$IN/small" "$OUT"`, check: sameBytes,
		peers: []peer{{
			name: "cat, and Tuskless on one file", target: 1 / 1.5,
			command: `cat "$IN"/small/* >/dev/null && tuskless wordcount "$IN/whole" "$OUT"`,
		}},
	}}
}

func pipelineRows() []row {
	return []row{{
		name: "pagerank", input: generated("edges", 50), ours: `pagerank "$IN" "$OUT"`, check: closeNumbers(1e-9),
		peers: []peer{inPython("DuckDB", "pagerank", 1.5)},
	}, {
		name: "flow-wordcount", input: generated("text", 500), ours: `flowcount "$IN" "$OUT"`, check: sameBytes,
		peers: []peer{{name: "Tuskless as a Job", target: 1 / 1.15, command: `wordcount "$IN" "$OUT"`}},
	}, {
		name: "near", input: filtered("docs", 50, ".jsonl", "cat"), ours: `tuskless dedup "$IN" "$OUT" --by text --near 0.8`,
		peers: []peer{rensa(5), datatrove(5)}, check: nearlySameIDs(0.001),
	}}
}

// pythonRows count the interpreter's start, for us and for the pool.
func pythonRows() []row {
	const venv = `"${XDG_CACHE_HOME:-$HOME/.cache}/tuskless/bench/ours"`
	functions := func(job string, input dataset) row {
		command := func(tool string) string {
			return fmt.Sprintf(`%s/bin/python bench/functions.py %s %s %d "$IN" "$OUT"`, venv, tool, job, runtime.GOMAXPROCS(0))
		}
		return row{
			name: "python-" + job, input: input, ours: command("tuskless"), check: sameBytes,
			before: fmt.Sprintf(`python3 -m venv %[1]s && %[1]s/bin/pip install --quiet --force-reinstall ./python`, venv),
			peers:  []peer{{name: "a pool, by hand", command: command("pool"), target: 2}},
		}
	}
	return []row{functions("wordcount", generated("text", 100)), functions("events", generated("events", 100))}
}

func streamingRows() []row {
	const oneLine = `-input "$IN" -output "$OUT" -mapper cat -reducer cat`
	pipeline := awkMap + ` "$IN" | ` + sortCommand("64M") + ` | ` + awkReduce
	return []row{{
		name: "streaming", input: generated("text", 100), ours: "tuskless streaming " + awkJob, check: sameSortedLines,
		peers: []peer{{name: "map | sort | reduce", target: 2.5, command: pipeline + ` >"$OUT"`}, hadoopStreaming(4, 2, awkJob)},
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

func readingRows() []row {
	count := func(name string, input dataset, decode string, target float64) row {
		return row{
			name: name, input: input, ours: `tuskless records --count "$IN" >"$OUT"`, check: sameAs(decode + ` "$IN" | wc -l`),
			peers: []peer{{name: decode, command: decode + ` "$IN" >/dev/null`, target: target, yardstick: true}},
		}
	}
	plain := count("count", generated("text", 500), "cat", 0)
	plain.peers = []peer{{name: "wc -l", command: `wc -l "$IN"`, target: 1.0 / 4, yardstick: true}}
	return []row{
		plain,
		count("count-bz2", filtered("text", 500, ".bz2", "lbzip2"), fmt.Sprint("lbzip2 -dc -n", runtime.GOMAXPROCS(0)), 1),
		count("count-gz", filtered("text", 500, ".gz", "pigz"), "pigz -dc", 1/1.3),
	}
}

func memoryRows() []row {
	const sortIn256 = sortLines + " --memory 256MiB"
	tenth, gnu := generated("tera", 500), gnuSort(1.5, "256M", "")
	gnu.maxRuns = 1
	return []row{{
		name: "sort-256MiB", input: generated("tera", 5000), ours: sortIn256, check: inputSorted,
		peers: []peer{
			gnu,
			{name: "Tuskless on 500 MB, times ten", command: sortIn256, target: 1 / 1.5, yardstick: true, input: &tenth},
		},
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
		return row{name: name, input: input, ours: sortLines + flags, check: sameBytes, peers: []peer{gnuSort(1, "64M", ""), gnuSort(1, "2G", "")}}
	}
	return []row{
		sorting("urls", generated("urls", size), ""),
		sorting("sorted", filtered("tera", size, "-sorted", "sort"), ""),
		sorting("reversed", filtered("tera", size, "-reversed", "sort -r"), ""),
		sorting("one-hot-key", generated("skewed", size), ""),
		sorting("large-values", generated("large", size), ""),
		sorting("1000-reducers", generated("tera", size), " -D mapreduce.job.reduces=1000"),
		{
			name: "distinct-keys", input: dataset{"distinct words", size / 2, `gen tera $((MB * 9)) | cut -f1 >"$OUT"`}, ours: wordCount,
			check: sameAs(`sort "$IN" | uniq -c | awk '{ print $2 "\t" $1 }'`),
			peers: []peer{{name: "sort | uniq -c", target: 1, yardstick: true, command: sortCommand("64M") + ` "$IN" | uniq -c >"$OUT"`}},
		}, {
			name: "key-fields", input: generated("logs", size), check: sameBytes,
			ours: `tuskless streaming -input "$IN" -output "$OUT" -mapper cat -D stream.num.map.output.key.fields=3` +
				` -D mapreduce.job.output.key.comparator.class=KeyFieldBasedComparator` +
				` -D mapreduce.partition.keycomparator.options=-k2,2nr`,
			peers: []peer{gnuSort(1, "64M", " -k2,2nr")},
		},
	}
}
