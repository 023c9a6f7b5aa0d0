package main

import (
	_ "embed"
	"fmt"
	"hash/crc32"
	"log"
	"math"
	"os"
	"path/filepath"
	"strings"
)

// generatorSource is part of a cached input's name, so that none goes stale.
//
//go:embed gen/main.go
var generatorSource string

// A dataset is an input that is made once, and then cached.
type dataset struct {
	name      string   // with any suffix that the file must have
	megabytes int      // or zero if its size is fixed
	command   string   // writes $MB megabytes for $SEED to $OUT, a file or a folder
	from      *dataset // if set, the command finds it at $IN
	install   string   // gets what the command needs
}

// generated is the kind of input that gen knows by the name, less its suffix.
func generated(name string, megabytes int) dataset {
	kind, _, _ := strings.Cut(name, ".")
	return dataset{name: name, megabytes: megabytes, command: `gen ` + kind + ` $MB $SEED >"$OUT"`}
}

// into returns the dataset that a command makes of this one. It has this one's size in name only.
func (d dataset) into(name, install, command string) dataset {
	return dataset{name: name, megabytes: d.megabytes, command: command, from: &d, install: install}
}

// filtered returns what a filter makes of the dataset.
func (d dataset) filtered(suffix, install, filter string) dataset {
	return d.into(d.name+suffix, install, filter+` <"$IN" >"$OUT"`)
}

var (
	text    = generated("text", 500)
	tera    = generated("tera", 500)
	weather = generated("weather.csv", 500)
	orders  = generated("orders.csv", 500)
	events  = generated("events.jsonl", 500)

	textGzip = text.filtered(".gz", pigz, "pigz")
	textZstd = text.filtered(".zst", "", "zstd -q")

	eventsParquet = events.into("events.parquet", engines.install(),
		engines.python()+` -c 'import duckdb, sys; duckdb.read_json(sys.argv[1]).to_parquet(sys.argv[2])' "$IN" "$OUT"`)
	ordersAndCustomers = orders.into("orders.csv and a million customers", "",
		`mkdir "$OUT" && ln "$IN" "$OUT/orders.csv" && gen customers 50 $SEED >"$OUT/customers.csv"`)

	// goSource lacks the few bytes that some peer cannot take in a line, or takes for a space.
	goSource = dataset{name: "Go's source", command: `find -L "$(go env GOROOT)/src" -name '*.go' -type f | sort | xargs cat |
		iconv -c -f UTF-8 -t UTF-8 | tr -d '\000\001\r\v' >"$OUT"`}
	smallFiles = generated("text", 100).into("text in 10,000 files", "",
		`mkdir -p "$OUT/small" && ln "$IN" "$OUT/whole" && split -a4 -n l/10000 "$IN" "$OUT/small/"`)
)

// A variant chooses one set of inputs.
type variant struct {
	Seed  int     `json:"seed"`
	Scale float64 `json:"scale"` // multiplies each size
}

func (d dataset) size(v variant) int { return int(math.Ceil(float64(d.megabytes) * v.Scale)) }

func (d dataset) describe(v variant) string {
	if d.megabytes == 0 {
		return d.name
	}
	return fmt.Sprintf("%s, %d MB", d.name, d.size(v))
}

// provide returns the dataset's path, and makes it if need be.
func (d dataset) provide(m *machine, v variant) (path string, err error) {
	var from string
	if d.from != nil {
		if from, err = d.from.provide(m, v); err != nil {
			return "", err
		}
	}
	command := fmt.Sprintf("MB=%d SEED=%d; %s", d.size(v), v.Seed, d.command)
	recipe := crc32.ChecksumIEEE([]byte(command + from + generatorSource))
	name := fmt.Sprintf("%08x-%d-%s", recipe, d.size(v), strings.NewReplacer(" ", "-", ",", "", "'", "").Replace(d.name))
	path = filepath.Join(m.cache, name)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	log.Printf("making %s", d.describe(v))
	if err := m.setUp(d.install); err != nil {
		return "", err
	}
	draft := filepath.Join(m.scratch, name)
	if _, err := m.shell(command, from, draft); err != nil {
		return "", err
	}
	if err := eachFile(draft, (*os.File).Sync); err != nil {
		return "", err
	}
	return path, os.Rename(draft, path)
}
