package parquet

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/format"

	"example.com/tuskless/format/row"
	"example.com/tuskless/input"
)

// countingPage returns a page with the numbers from 0 to n-1.
func countingPage(n int) []builtPage {
	numbers := make([]int64, n)
	for i := range numbers {
		numbers[i] = int64(i)
	}
	return pageOf("", "", numbers...)
}

// wideFile has the columns c0, c1 and so on, each with the given pages.
func wideFile(columns int, pages []builtPage) (file builtFile) {
	for i := range columns {
		file.fields = append(file.fields, leafField(fmt.Sprint("c", i), format.Required, format.Int64))
		file.chunks = append(file.chunks, pages)
	}
	for _, page := range pages {
		file.rows += int64(page.entries)
	}
	return file
}

// readCounting reads a file of counting pages of n rows each.
func readCounting(t *testing.T, env input.Env, fields row.Selection, n, wantRows int64) {
	t.Helper()
	var rows int64
	err := eachRow(t, Rows[row.Row]{}.Select(fields), env, func(r *row.Row) error {
		for _, value := range r.Values {
			if value.Int != rows%n {
				return fmt.Errorf("row %d has %d", rows, value.Int)
			}
		}
		rows++
		return nil
	})
	if err != nil || rows != wantRows {
		t.Fatalf("got %d rows and %v, want %d", rows, err, wantRows)
	}
}

func declaredMemory(t *testing.T, env input.Env) int64 {
	t.Helper()
	splits, err := Rows[row.Row]{}.Select(nil).Splits(t.Context(), env, []string{samplePath})
	if err != nil {
		t.Fatal(err)
	}
	return splits[0].Memory
}

func TestFetchesOnlySelectedColumnsInFewReads(t *testing.T) {
	const overhead = 4 // reads of the head and the footer, to plan and to open
	for name, test := range map[string]struct {
		rows, groups          int
		fields                row.Selection
		wantReads, mostChunks int64
	}{
		"neighbours":       {20_000, 2, row.Selection{"c1", "c2", "c5"}, 4, 6},
		"small row groups": {100, 50, row.Selection{"c1", "c5"}, 1, 50 * 8},
	} {
		file := wideFile(8, countingPage(test.rows))
		file.groups = test.groups
		env := envWith(t, file.bytes(t))
		readCounting(t, env, test.fields, int64(test.rows), int64(test.rows*test.groups))
		store := env.Storage.(*countingStore)
		if reads, bytes := store.reads.Load(), store.bytes.Load(); reads > test.wantReads+overhead+1 || bytes > test.mostChunks*int64(8*test.rows)+2*tailRead {
			t.Errorf("%s: %d reads took %d bytes", name, reads, bytes)
		}
	}
}

func TestLargeRowGroupIsReadInDeclaredMemory(t *testing.T) {
	for name, test := range map[string]struct{ perPage, pages, most int64 }{
		"many pages": {20_000, 60, 9 << 20},
		"one page":   {400_000, 1, 16 << 20},
	} {
		file := wideFile(2, slices.Repeat(countingPage(int(test.perPage)), int(test.pages)))
		env := envWith(t, file.bytes(t))
		env.MaxRecord = 1
		declared := declaredMemory(t, env)
		allocated := allocatedBy(func() { readCounting(t, env, nil, test.perPage, file.rows) })
		if allocated > declared+1<<20 || declared > test.most {
			t.Errorf("%s: %d bytes were declared and %d allocated", name, declared, allocated)
		}
	}
}

func TestRefusesWhatDoesNotFit(t *testing.T) {
	const elements = 1 << 20
	run := func(length, level int) []byte {
		return []byte{5, 0, 0, 0, 0x80, 0x80, 0x80, byte(length >> 20), byte(level)}
	}
	nulls := builtPage{entries: elements, levels: format.RLE, data: append(run(2*elements, 1), run(2*elements, 1)...)}
	longList := builtFile{
		fields: []format.SchemaElement{groupField("c0", format.Repeated, 1), leafField("n", format.Optional, format.Int32)},
		rows:   1, chunks: [][]builtPage{append(pageOf[int32]("0", "1"), nulls)},
	}
	for name, file := range map[string]builtFile{
		"a late, large page": wideFile(1, append(countingPage(10), countingPage(600_000)...)),
		"a long list":        longList,
	} {
		env, ignore := envWith(t, file.bytes(t)), func(row.Row) error { return nil }
		err := eachRow(t, Rows[row.Row]{}, env, ignore)
		if !errors.Is(err, input.ErrRecordTooLarge) || !strings.Contains(err.Error(), "column c0") {
			t.Errorf("%s: got %v", name, err)
		}
		env.MaxRecord = 16 << 20
		if err := eachRow(t, Rows[row.Row]{}, env, ignore); err != nil {
			t.Errorf("%s, with more memory: %v", name, err)
		}
	}
}

func TestReadingAllocatesNothingPerRow(t *testing.T) {
	const rows = 150
	for _, name := range []string{"delta", "dictionary"} {
		file := testdata(t, name+".parquet")
		env := envWith(t, file)
		toRead := func(field string) float64 {
			return testing.AllocsPerRun(2, func() {
				if err := eachRow(t, Rows[row.Row]{}.Select(row.Selection{field}), env, func(*row.Row) error { return nil }); err != nil {
					t.Fatal(err)
				}
			})
		}
		fixed := toRead("none")
		for _, field := range schemaOfFile(t, file).Names() {
			if more := toRead(field) - fixed; more > rows*2/3 {
				t.Errorf("%s: %d rows of %s take %v allocations", name, rows, field, more)
			}
		}
	}
}
