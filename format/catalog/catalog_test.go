package catalog_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"slices"
	"strings"
	"testing"

	"example.com/tuskless/format/catalog"
	"example.com/tuskless/format/csv"
	"example.com/tuskless/format/row"
	"example.com/tuskless/format/standard"
	"example.com/tuskless/input"
	"example.com/tuskless/storage"
)

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.String()
}

// readAll returns the rows of files, as JSON.
func readAll(t *testing.T, options catalog.Options, files map[string]string) (rows []string, _ error) {
	t.Helper()
	env := input.Env{Storage: storage.NewMemory(), Settings: input.Settings{MaxSplit: 5}}
	for name, text := range files {
		if err := storage.WriteFile(t.Context(), env.Storage, "/"+name, []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	splits, err := options.Input().Splits(t.Context(), env, []string{"/"})
	for _, split := range splits {
		reader, err := options.Input().Open(t.Context(), env, split)
		if err != nil {
			return nil, err
		}
		_, r, err := reader.Next()
		for ; err == nil; _, r, err = reader.Next() {
			rows = append(rows, r.String())
		}
		if _ = reader.Close(); err != io.EOF {
			return nil, err
		}
	}
	return rows, err
}

func TestEachFileIsReadBySignatureThenSuffix(t *testing.T) {
	standard.Register()
	catalog.Register(catalog.Format{
		Name: "titled", Signature: func(head []byte) bool { return bytes.HasPrefix(head, []byte("TITLE\n")) },
		Source: func(catalog.Options) (row.Source, error) { return csv.Rows[row.Row]{SkipLines: 1}, nil },
	})
	got, err := readAll(t, catalog.Options{Fields: []string{"n"}}, map[string]string{
		"a.CSV": "m,n\n0,1\n0,2\n", "b.ndjson.gz": gzipped(`{"n":3}`), "c": "", "d.jsonl.gz": gzipped("TITLE\nn\n4\n"), "e.tsv": "n\tm\n5,5\t0\n",
	})
	if want := []string{`{"n":"1"}`, `{"n":"2"}`, `{"n":3}`, `{"n":"4"}`, `{"n":"5,5"}`}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestAFileOfNoKnownFormatNeedsFrom(t *testing.T) {
	standard.Register()
	files := map[string]string{"data": "n\n1\n"}
	if _, err := readAll(t, catalog.Options{}, files); err == nil || !strings.Contains(err.Error(), "--from") {
		t.Errorf("got %v", err)
	}
	if got, err := readAll(t, catalog.Options{From: "csv"}, files); err != nil || !slices.Equal(got, []string{`{"n":"1"}`}) {
		t.Errorf("got %q, %v", got, err)
	}
}
