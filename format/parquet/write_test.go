package parquet

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"reflect"
	"testing"

	"example.com/tuskless/format/row"
	"example.com/tuskless/output"
	"example.com/tuskless/storage"
)

func writeFile[T any](t testing.TB, format Rows[T], codec string, rows []T) ([]byte, error) {
	t.Helper()
	part := output.Part{Storage: storage.NewMemory(), Folder: "/", Name: "part-00000", Settings: output.Settings{Codec: codec}}
	w, err := format.Create(t.Context(), part)
	if err != nil {
		return nil, err
	}
	for _, r := range rows {
		err = cmp.Or(err, w.Write(r, struct{}{}))
	}
	if err = cmp.Or(err, w.Close()); err != nil {
		return nil, err
	}
	file, err := part.Storage.Open(t.Context(), "/part-00000.parquet")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, 0, math.MaxInt64))
}

func jsonLines(t testing.TB, rows []row.Row) string {
	t.Helper()
	var text []byte
	var w row.JSONWriter
	for _, r := range rows {
		line, err := w.AppendRow(text, r)
		if err != nil {
			t.Fatal(err)
		}
		text = append(line, '\n')
	}
	return string(text)
}

func TestRandomTablesAreReadBack(t *testing.T) {
	for seed := range uint64(150) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			count := []int{0, 1, 2, 9, 65, 258, 600}[seed%7]
			if seed < 3 {
				count = 20_000 // for several stripes and pages
			}
			schema, rows := randomTable(seed, count)
			codec := []string{"", "none", "gzip", "snappy", "lz4"}[seed/5%5]
			file, err := writeFile(t, Rows[row.Row]{Columns: schema}, codec, rows)
			if err != nil {
				t.Fatal(err)
			}
			got, err := readJSON(t, file)
			if err != nil {
				t.Fatal(err)
			}
			expectLines(t, got, jsonLines(t, rows))
			if got := schemaOfFile(t, file); !reflect.DeepEqual(got, schema) {
				t.Errorf("the schema is %v, want %v", got, schema)
			}
			if again, _ := writeFile(t, Rows[row.Row]{Columns: schema}, codec, rows); !bytes.Equal(file, again) {
				t.Error("the same rows gave other bytes")
			}
		})
	}
}
