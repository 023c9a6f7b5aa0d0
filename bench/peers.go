package main

import (
	"fmt"
	"runtime"
	"strings"
)

// A peer is another tool that does a row's work.
type peer struct {
	name    string
	command string
	target  float64 // its time over ours should be at least this
	install string  // a command that gets the tool
	version string  // a command that prints the tool's version
	maxRuns int     // if set, caps -runs

	// Of a row's rivals only the fastest is held to the target.
	rival bool
	// A yardstick does other work, so its output is not compared with ours.
	yardstick bool
	// timesItself tells that the command writes its own seconds, without its start, to $OUT.seconds.
	timesItself bool

	// input, if set, takes the place of the row's. If it is smaller, times are scaled up to match.
	input *dataset
	// plusHalf, if set, is a command on the row's input, half of whose time is added.
	plusHalf string
}

// fastestOf makes rivals of peers.
func fastestOf(target float64, peers ...peer) []peer {
	for i := range peers {
		peers[i].rival, peers[i].target = true, target
	}
	return peers
}

// A venv is a Python environment, named by the packages that it has.
type venv string

const engines venv = "duckdb==2.0.1 chdb==4.6.0 chdb-core==26.12.0 polars==2.2.0"

func (v venv) folder() string {
	return `"$CACHE"/` + strings.NewReplacer("==", "-", " ", "-").Replace(string(v))
}

func (v venv) python() string { return v.folder() + "/bin/python" }

func (v venv) install() string {
	return fmt.Sprintf(`[[ -e %[1]s/installed ]] || { python3 -m venv %[1]s && %[1]s/bin/pip install --quiet %s && touch %[1]s/installed; }`,
		v.folder(), v)
}

// peer runs a script that times itself, and has the version of one of the packages.
func (v venv) peer(name, pkg, script string) peer {
	return peer{
		name: name, timesItself: true, install: v.install(), version: fmt.Sprintf(`ls %s/lib/*/site-packages | grep '^%s-'`, v.folder(), pkg),
		command: fmt.Sprintf(`%s %s %d "$IN" "$OUT"`, v.python(), script, runtime.GOMAXPROCS(0)),
	}
}

// onEngines runs one of the jobs of peers.py on each engine.
func onEngines(job string) []peer {
	return []peer{
		duckDB(job),
		engines.peer("ClickHouse", "chdb_core", "bench/peers.py ClickHouse "+job),
		engines.peer("Polars", "polars", "bench/peers.py Polars "+job),
	}
}

func duckDB(job string) peer { return engines.peer("DuckDB", "duckdb", "bench/peers.py DuckDB "+job) }

func fastestEngine(target float64, job string) []peer { return fastestOf(target, onEngines(job)...) }

func rensa() peer {
	return venv("rensa==0.5.0 orjson==3.13.0").peer("rensa", "rensa", "bench/near.py rensa")
}

func datatrove() peer {
	const packages = "datatrove==0.10.1 orjson==3.13.0 regex==2026.12.32 spacy==3.8.21 tokenizers==1.0.1 xxhash==3.8.2"
	return venv(packages).peer("datatrove", "datatrove", "bench/near.py datatrove")
}

// fromConda returns the command that puts a program of a conda-forge package on PATH.
func fromConda(program, pkg, version string) string {
	return fmt.Sprintf(`prefix=$CACHE/%[2]s-%[3]s
		[[ -e $prefix/bin/%[1]s ]] || micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge %[2]s=%[3]s &&
		ln -s "$prefix/bin/%[1]s" "$BIN"`, program, pkg, version)
}

var pigz = fromConda("pigz", "pigz", "2.8")

// ripgrep counts matches, and leaves them in order of text.
func ripgrep(pattern string) peer {
	return peer{
		name: "rg -o | sort | uniq -c", install: fromConda("rg", "ripgrep", "15.2.0"), version: "rg --version",
		command: fmt.Sprintf(`rg --no-config -o '%s' "$IN" | %s | uniq -c >"$OUT"`, pattern, sortCommand("2G")),
	}
}

// gnuSort compares whole lines unless given keys, since that is its fastest way.
func gnuSort(buffer, keys string) peer {
	return peer{name: "sort -S" + buffer + keys, version: "sort --version", command: sortCommand(buffer) + keys + ` -o "$OUT" "$IN"`}
}

// gnuSorts has two sizes of buffer, since which is faster depends on the machine.
func gnuSorts() []peer { return []peer{gnuSort("64M", ""), gnuSort("2G", "")} }

func sortCommand(buffer string) string {
	return fmt.Sprintf("sort -S%s --parallel=%d", buffer, runtime.GOMAXPROCS(0))
}

func oneThread(ours string) peer {
	return peer{name: "Tuskless on one thread", target: 1.7, command: ours + " --threads 1"}
}

func hadoopWordCount() peer {
	return hadoop(30, 1, "examples.WordCount", `-D mapreduce.job.reduces=2 "$IN" "$OUT"`)
}

func hadoopStreaming(target float64, maxRuns int, arguments string) peer {
	return hadoop(target, maxRuns, "streaming.HadoopStreaming", arguments)
}

// hadoop runs a class in local mode, on all cores and with no idle waits.
func hadoop(target float64, maxRuns int, class, arguments string) peer {
	const classPath = "interop/hadoop/classpath"
	command := fmt.Sprintf(`java -Xmx4g -XX:+UseParallelGC -cp "$(`+classPath+`)" org.apache.hadoop.%s`+
		` -D hadoop.tmp.dir="$TMPDIR/hadoop" -D mapreduce.client.completion.pollinterval=50`+
		` -D mapreduce.client.progressmonitor.pollinterval=50 -D mapreduce.task.io.sort.mb=512`+
		` -D mapreduce.local.map.tasks.maximum=%[2]d -D mapreduce.local.reduce.tasks.maximum=%[2]d %s`,
		class, runtime.GOMAXPROCS(0), arguments)
	return peer{
		name: "Hadoop", target: target, maxRuns: maxRuns, command: command,
		install: classPath, version: `ls "$(dirname "$(` + classPath + `)")" | grep ^hadoop-streaming`,
	}
}
