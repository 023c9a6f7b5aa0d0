package jobs

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/format/catalog"
	"example.com/tuskless/format/standard"
	"example.com/tuskless/input"
	"example.com/tuskless/storage"
)

var tableSeeds = flag.Uint64("tables", 10, "the random tables on which each job on rows is tested")

func TestMain(m *testing.M) {
	standard.Register()
	tuskless.ServeTask()
	for _, name := range []string{"PATH", "HOME", "LD_LIBRARY_PATH", "PYTHONPATH", "NODE_PATH"} {
		_ = os.Unsetenv(name) // or each job with Resume looks at all that is installed
	}
	os.Exit(m.Run())
}

// A testRow has each value as text. Null is "".
type testRow = map[string]string

// columnTypes are for the formats that have types.
var columnTypes = map[string]string{"k": "int64", "j": "int64", "n": "float64", "s": "string", "id": "string"}

// A trial is one seed's files.
type trial struct {
	*testing.T
	*rand.Rand
	files storage.FS
	root  string
}

func newTrial(t *testing.T) trial {
	return trial{t, rand.New(rand.NewPCG(0, 0)), storage.NewMemory(), ""}
}

// onTrials runs test with each seed.
func onTrials(t *testing.T, test func(trial)) {
	t.Parallel()
	for seed := range *tableSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { test(trial{t, rand.New(rand.NewPCG(seed, 1)), storage.NewMemory(), ""}) })
	}
}

func (t trial) must(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func oneOf[T any](t trial, choices ...T) T { return choices[t.IntN(len(choices))] }

// A testTable is a folder, and the rows that its files hold.
type testTable struct {
	folder  string
	columns []string
	// formats are those of its files, each of which it may have.
	formats []string
	rows    []testRow
	// hasCSV tells that every column counts as text.
	hasCSV bool
}

// newTable writes up to most rows, as one file or many, of one format or all.
func (t trial) newTable(name string, most int, columns ...string) *testTable {
	table := &testTable{folder: t.root + "/" + name, columns: columns}
	table.formats = oneOf(t, []string{"csv"}, []string{"jsonl"}, []string{"parquet"}, []string{"csv", "jsonl", "parquet"})
	files := oneOf(t, 1, 2, 5, 25)
	for i := range files {
		count := t.IntN(most/files + 1)
		if i == files/2 {
			count++
		} else if t.IntN(4) == 0 {
			count = 0
		}
		rows := t.newRows(count, columns)
		t.addFile(table, fmt.Sprintf("%d/%02d", i/10, i), rows)
		table.rows = append(table.rows, rows...)
	}
	return table
}

// newRows has few different values. A third of the keys are 7, and the first row has no null.
func (t trial) newRows(count int, columns []string) (rows []testRow) {
	for i := range count {
		r := testRow{}
		for _, column := range columns {
			switch {
			case column == "id":
				r[column] = fmt.Sprintf("r%x", t.Uint32())
			case i > 0 && t.IntN(6) == 0:
			case column == "s":
				r[column] = oneOf(t, "a", "a\x00", "a\x01", "ab", "B", "é", "007", "x,\"y\"\nz", strings.Repeat("long ", 9)+oneOf(t, "1", "2"))
			case column == "n":
				r[column] = strconv.FormatFloat(float64(t.IntN(9)-4)*oneOf(t, 0.25, 1, 100)+0, 'f', -1, 64)
			default:
				r[column] = strconv.Itoa(oneOf(t, 7, t.IntN(30)-10, t.IntN(30)-10))
			}
		}
		rows = append(rows, r)
	}
	return rows
}

// addFile writes a file of the table, and returns its path.
func (t trial) addFile(table *testTable, name string, rows []testRow) string {
	format := oneOf(t, table.formats...)
	file, text := table.folder+"/"+name+"."+format, asJSONLines(table.columns, rows, t.IntN(2) == 0)
	switch format {
	case "csv":
		text, table.hasCSV = asCSV(table.columns, rows), true
	case "parquet":
		var schema []string
		for _, column := range table.columns {
			schema = append(schema, column+":"+columnTypes[column])
		}
		scratch := trial{T: t.T, files: storage.NewMemory()}
		scratch.write("/in.jsonl", text)
		scratch.run(Convert(catalog.Options{To: format, Schema: strings.Join(schema, ",")}), tuskless.Options{}, "/in.jsonl")
		text = scratch.parts("/out")
	}
	t.write(file, text)
	return file
}

func (t trial) write(file, text string) {
	t.Helper()
	_ = t.files.Remove(t.Context(), file)
	t.must(storage.WriteFile(t.Context(), t.files, file, []byte(text)))
}

func asCSV(columns []string, rows []testRow) string {
	lines := [][]string{columns}
	for _, r := range rows {
		lines = append(lines, valuesOf(r, columns))
	}
	var text bytes.Buffer
	_ = csv.NewWriter(&text).WriteAll(lines)
	return text.String()
}

func asJSONLines(columns []string, rows []testRow, withNulls bool) string {
	var text bytes.Buffer
	for _, r := range rows {
		object := map[string]any{}
		for _, column := range columns {
			if value := r[column]; value != "" && columnTypes[column] == "string" {
				object[column] = value
			} else if value != "" {
				object[column] = json.Number(value)
			} else if withNulls {
				object[column] = nil
			}
		}
		_ = json.NewEncoder(&text).Encode(object)
	}
	return text.String()
}

func valuesOf(r testRow, columns []string) (values []string) {
	for _, column := range columns {
		values = append(values, r[column])
	}
	return values
}

// outputFor chooses a format that can hold the tables' rows.
func (t trial) outputFor(tables ...*testTable) catalog.Options {
	if slices.ContainsFunc(tables, func(table *testTable) bool { return len(table.formats) > 1 }) {
		return catalog.Options{To: oneOf(t, "csv", "jsonl")}
	}
	return catalog.Options{To: oneOf(t, "", "csv", "jsonl", "parquet")}
}

// options are those on which no result may depend.
func (t trial) options() tuskless.Options {
	return tuskless.Options{
		Threads: 1 + t.IntN(3), Memory: oneOf[int64](t, 64<<20, 256<<20),
		Input: input.Settings{MaxSplit: oneOf(t, 0, 100+t.Int64N(300), 1000+t.Int64N(5000))},
	}
}

func (t trial) try(job tuskless.Driver, options tuskless.Options, inputs ...string) (tuskless.Result, error) {
	options.Storage, options.Overwrite = t.files, true
	return job(t.Context(), tuskless.Paths{Inputs: inputs, Output: t.root + "/out"}, options)
}

// run writes the folder "out".
func (t trial) run(job tuskless.Driver, options tuskless.Options, inputs ...string) tuskless.Result {
	t.Helper()
	result, err := t.try(job, options, inputs...)
	t.must(err)
	return result
}

// parts returns a folder's part files, end to end.
func (t trial) parts(folder string) (all string) {
	t.Helper()
	names, err := storage.Names(t.Context(), t.files, t.root+folder)
	t.must(err)
	for _, name := range slices.Sorted(slices.Values(names)) {
		if strings.HasPrefix(name, "part-") {
			part, err := storage.ReadFile(t.Context(), t.files, path.Join(t.root+folder, name))
			t.must(err)
			all += string(part)
		}
	}
	return all
}

// read returns the rows of a folder, with no job.
func (t trial) read(folder string) (rows []testRow) {
	t.Helper()
	format, env := catalog.Options{}.Input(), input.Env{Storage: t.files}
	splits, err := format.Splits(t.Context(), env, []string{t.root + folder})
	t.must(err)
	for _, split := range splits {
		reader, err := format.Open(t.Context(), env, split)
		t.must(err)
		for _, r, err := reader.Next(); err != io.EOF; _, r, err = reader.Next() {
			t.must(err)
			read := testRow{}
			for i, name := range r.Names {
				if text := r.Values[i].String(); text != "" {
					read[name] = strings.TrimSuffix(text, ".0") // of a float
				}
			}
			rows = append(rows, read)
		}
		t.must(reader.Close())
	}
	return rows
}

// wantRows checks the output.
func (t trial) wantRows(want []testRow, about ...any) {
	t.Helper()
	got := t.read("/out")
	for i := range min(len(got), len(want)) {
		if fmt.Sprint(got[i]) != fmt.Sprint(want[i]) {
			t.Fatalf("%+v: row %d is %q, want %q", about, i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("%+v: there are %d rows, want %d", about, len(got), len(want))
	}
}
