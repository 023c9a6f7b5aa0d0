package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// duckDB runs query on the table t: the input, cut at each delimiter into columns.
func duckDB(target float64, delimiter, columns, query string) peer {
	const dialect = `quote='', escape='', header=false`
	sql := fmt.Sprintf("set threads=%d; set temp_directory='$TMPDIR/duckdb'; "+
		"copy (with t as (from read_csv('$IN', columns={%s}, auto_detect=false, delim='%s', %s)) %s) "+
		`to '$OUT' (format csv, delim '\t', quote '', escape '', header false)`,
		runtime.GOMAXPROCS(0), columns, delimiter, dialect, query)
	return peer{
		name: "DuckDB", target: target, command: `duckdb -init /dev/null -bail -c "` + sql + `"`,
		install: func(m *machine) error { return m.install("duckdb", "duckdb-cli=1.5.1") },
	}
}

// duckDBWords counts the words of an expression in which only spaces part them.
func duckDBWords(spaced string) peer {
	return duckDB(1.6, "\x01", "line: 'varchar'",
		"select w, count(*) from (select unnest(string_split("+spaced+", ' ')) w from t) where w <> '' group by w order by w")
}

// inPython runs one of the jobs of peers.py.
func inPython(engine, job string, target float64) peer {
	arguments := fmt.Sprintf("bench/peers.py %s %s", engine, job)
	return pythonScript(engine+" 2", "duckdb==2.0.1 polars==2.2.0", arguments, target)
}

func rensa(target float64) peer {
	return pythonScript("rensa", "rensa==0.5.0 orjson==3.13.0", "bench/near.py rensa", target)
}

func datatrove(target float64) peer {
	p := pythonScript("datatrove", "datatrove==0.10.1 orjson==3.13.0 regex==2026.12.32 spacy==3.8.21 tokenizers==1.0.1 xxhash==3.8.2", "bench/near.py datatrove", target)
	p.maxRuns = 1
	return p
}

// pythonScript runs a script that times itself, in an environment that has the packages.
func pythonScript(name, packages, arguments string, target float64) peer {
	venv := strings.NewReplacer("==", "-", " ", "-").Replace(packages)
	install := func(m *machine) error {
		folder := filepath.Join(m.cache, "bench")
		_, err := m.shell(`[[ -e $OUT/installed ]] || { python3 -m venv "$OUT" && "$OUT/bin/pip" install --quiet `+packages+` && touch "$OUT/installed"; }`,
			"", filepath.Join(folder, venv))
		return errors.Join(err, os.Setenv("VENVS", folder))
	}
	command := fmt.Sprintf(`"$VENVS/%s/bin/python" %s %d "$IN" "$OUT"`, venv, arguments, runtime.GOMAXPROCS(0))
	return peer{name: name, target: target, command: command, install: install, timesItself: true}
}

// gnuSort compares whole lines unless given keys, since that is its fastest way.
func gnuSort(target float64, buffer, keys string) peer {
	return peer{name: "sort -S" + buffer + keys, target: target, command: sortCommand(buffer) + keys + ` -o "$OUT" "$IN"`}
}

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
	command := fmt.Sprintf(`java -Xmx4g -XX:+UseParallelGC -cp "$(interop/hadoop/classpath)" org.apache.hadoop.%s`+
		` -D hadoop.tmp.dir="$TMPDIR/hadoop" -D mapreduce.client.completion.pollinterval=50`+
		` -D mapreduce.client.progressmonitor.pollinterval=50 -D mapreduce.task.io.sort.mb=512`+
		` -D mapreduce.local.map.tasks.maximum=%[2]d -D mapreduce.local.reduce.tasks.maximum=%[2]d %s`,
		class, runtime.GOMAXPROCS(0), arguments)
	install := func(m *machine) error {
		_, err := m.shell("interop/hadoop/classpath", "", "")
		return err
	}
	return peer{name: "Hadoop", target: target, maxRuns: maxRuns, command: command, install: install}
}
