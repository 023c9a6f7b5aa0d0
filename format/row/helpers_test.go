package row_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"example.com/tuskless/format/row"
	"example.com/tuskless/input"
	"example.com/tuskless/storage"
)

// jsonSource reads a JSON object from each line. A file declares the schema that
// schemas has for its path.
type jsonSource struct{ schemas map[string]string }

func (s jsonSource) Schema(_ context.Context, _ input.Env, split input.Split) (row.Schema, error) {
	return row.ParseSchema(s.schemas[split.File.Path])
}

func (jsonSource) Select(fields row.Selection) input.Format[int64, *row.Row] {
	return input.FileFormat[int64, *row.Row]{Splittable: input.Always, Text: true, Read: func(in *input.Stream) func() (int64, *row.Row, error) {
		var json row.JSONReader
		return func() (int64, *row.Row, error) {
			offset, line, err := in.Lines().Next()
			if err != nil {
				return 0, nil, err
			}
			r, err := json.Parse(line, fields)
			if err != nil {
				return 0, nil, &input.BadRecordError{Text: bytes.Clone(line), Err: err}
			}
			return offset, &r, nil
		}
	}}
}

func fromJSON[T any](fields ...string) row.Input[T] {
	return row.Input[T]{Source: jsonSource{}, Fields: fields}
}

// envWith holds files given as name, text, name, text…
func envWith(t testing.TB, files ...string) input.Env {
	fsys := storage.NewMemory()
	for i := 0; i < len(files); i += 2 {
		must(t, storage.WriteFile(t.Context(), fsys, files[i], []byte(files[i+1])))
	}
	return input.Env{Storage: fsys, Settings: input.Settings{Recursive: true}}
}

func each[T any](t testing.TB, format input.Format[int64, T], env input.Env, path string, visit func(T)) error {
	splits, err := format.Splits(t.Context(), env, []string{path})
	for i := 0; i < len(splits) && err == nil; i++ {
		var reader input.Reader[int64, T]
		reader, err = format.Open(t.Context(), env, splits[i])
		must(t, err)
		for err == nil {
			var record T
			if _, record, err = reader.Next(); err == nil {
				visit(record)
			}
		}
		if must(t, reader.Close()); errors.Is(err, io.EOF) {
			err = nil
		}
	}
	return err
}

// recode reads text into T, and returns the records as JSON.
func recode[T any](t *testing.T, format input.Format[int64, T], text string) (string, error) {
	encode, err := row.Encoder[T]()
	must(t, err)
	var lines []string
	err = each(t, format, envWith(t, "/in", text), "/in", func(record T) {
		r, err := encode(&record)
		must(t, err)
		lines = append(lines, r.String())
	})
	return strings.Join(lines, "\n"), err
}

func parseRow(t *testing.T, text string) row.Row {
	t.Helper()
	r, err := new(row.JSONReader).Parse([]byte(text), nil)
	must(t, err)
	return r
}

func parseSchema(t *testing.T, text string) row.Schema {
	t.Helper()
	schema, err := row.ParseSchema(text)
	must(t, err)
	return schema
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expect takes a want that starts with "error: " as a part of the error's text.
func expect(t *testing.T, about, got string, err error, want string) {
	t.Helper()
	part, fails := strings.CutPrefix(want, "error: ")
	if fails != (err != nil) || fails && !strings.Contains(err.Error(), part) || !fails && got != want {
		t.Errorf("%s:\n got %s, %v\nwant %s", about, got, err, want)
	}
}
