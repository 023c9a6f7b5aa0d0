package jsonl_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"example.com/tuskless/codec"
	"example.com/tuskless/format/jsonl"
	"example.com/tuskless/format/row"
	"example.com/tuskless/input"
	"example.com/tuskless/input/inputtest"
	"example.com/tuskless/output"
	"example.com/tuskless/storage"
)

const clean = `{"id":9007199254740993,"name":"zoë"}
{"name":"a\nb","id":123456789012345678901234567890,"tags":[1.10]}
{}
{"last":null}
`

// read returns each record as text, and each bad one's error and text.
func read[V any](t *testing.T, format input.Format[int64, V], name, file string, settings input.Settings) (records []string, splits int, _ error) {
	env := input.Env{Storage: storage.NewMemory(), Settings: settings, MaxRecord: 1000}
	if err := storage.WriteFile(t.Context(), env.Storage, name, []byte(file)); err != nil {
		t.Fatal(err)
	}
	planned, err := format.Splits(t.Context(), env, []string{name})
	for _, split := range planned {
		reader, err := format.Open(t.Context(), env, split)
		if err != nil {
			return nil, 0, err
		}
		defer reader.Close()
		for {
			_, record, err := reader.Next()
			if err == io.EOF {
				break
			}
			switch bad, isBad := errors.AsType[*input.BadRecordError](err); {
			case isBad:
				records = append(records, fmt.Sprintf("%v in %s", err, bad.Text))
			case err != nil:
				return nil, 0, err
			default:
				records = append(records, fmt.Sprintf("%s", any(record)))
			}
		}
	}
	return records, len(planned), err
}

func compress(t *testing.T, name, text string) string {
	compression, err := codec.Set{}.ByName(name)
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	w, err := codec.NewParallelWriter(compression, &file, 1)
	if err != nil {
		t.Fatal(err)
	}
	_, err = io.WriteString(w, text)
	if err := cmp.Or(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func inUTF16(order binary.ByteOrder, text string) string {
	file, _ := binary.Append(nil, order, utf16.Encode([]rune("\ufeff"+text)))
	return string(file)
}

func TestConformance(t *testing.T) {
	sample := inputtest.Sample{Files: map[string]string{
		"a.jsonl": "\ufeff" + clean, "b.jsonl": "\r\n{\"id\":1}\r\n \r\n{\"id\":2}", "c.jsonl": "", "d.jsonl.bz2": compress(t, "bzip2", clean),
	}}
	type named struct {
		Name string `row:"name,optional"`
	}
	if err := errors.Join(
		inputtest.TestFormat(jsonl.Rows[row.Row]{}, sample),
		inputtest.TestFormat(jsonl.Rows[named]{}, sample),
		inputtest.TestFormat(jsonl.Lines{}, sample),
	); err != nil {
		t.Error(err)
	}
}

func TestFormsOfOneFile(t *testing.T) {
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for name, file := range map[string]string{
		"/clean": clean, "/crlf": crlf, "/cr": strings.ReplaceAll(clean, "\n", "\r"), "/unended": strings.TrimSpace(clean),
		"/blank":    "\n" + strings.ReplaceAll(clean, "\n", "\n\n \t\n"),
		"/joined":   "\ufeff" + strings.ReplaceAll(clean, "\n", "\n\ufeff"),
		"/utf-16le": inUTF16(binary.LittleEndian, crlf), "/utf-16be": inUTF16(binary.BigEndian, clean),
		"/a.gz": compress(t, "gzip", clean),
	} {
		settings := input.Settings{MaxSplit: 7, Delimiter: ","}
		rows, _, rowsErr := read(t, jsonl.Rows[row.Row]{}, name, file, settings)
		lines, _, linesErr := read(t, jsonl.Lines{}, name, file, settings)
		if want := strings.Fields(clean); !slices.Equal(rows, want) || !slices.Equal(lines, want) {
			t.Errorf("%s: got rows %q, %v and lines %q, %v", name, rows, rowsErr, lines, linesErr)
		}
	}
}

func TestBzip2IsSplit(t *testing.T) {
	file := strings.Repeat(compress(t, "bzip2", clean), 8)
	got, splits, err := read(t, jsonl.Lines{}, "/a.bz2", file, input.Settings{MaxSplit: 200})
	if err != nil || splits < 2 || !slices.Equal(got, strings.Fields(strings.Repeat(clean, 8))) {
		t.Errorf("got %q in %d splits, %v", got, splits, err)
	}
}

func TestReadingGoesOnAfterABadLine(t *testing.T) {
	const file = "{\"a\":\n{\"a\":1,\"b\":NaN}\n{\"a\":2,\"b\":[1,]}\n[3]\n{\"a\":4}"
	bad := []string{
		`/in at offset 0: bad JSON at column 6: it ends where a value should be in {"a":`,
		"/in at offset 22: bad JSON at column 15: expected a value, found `]}` in {\"a\":2,\"b\":[1,]}",
		"/in at offset 39: bad JSON at column 1: expected an object, found `[3]` in [3]",
	}
	rows, _, err := read(t, jsonl.Rows[row.Row]{Fields: []string{"a"}}, "/in", file, input.Settings{})
	if want := []string{bad[0], `{"a":1}`, bad[1], bad[2], `{"a":4}`}; !slices.Equal(rows, want) {
		t.Errorf("got rows %q, %v", rows, err)
	}
	lines, _, err := read(t, jsonl.Lines{}, "/in", file, input.Settings{})
	if want := []string{bad[0], `{"a":1,"b":"NaN"}`, bad[1], bad[2], `{"a":4}`}; !slices.Equal(lines, want) {
		t.Errorf("got lines %q, %v", lines, err)
	}
}

func TestOtherLayoutsAreNamed(t *testing.T) {
	const array, indented = "the file is one JSON array", "object spans several lines"
	long := "[" + strings.Repeat(`{"a":"é","b":NaN},`, 1000) + "{}]"
	for _, test := range []struct{ name, file, want string }{
		{"/in", "[]", array},
		{"/in", "\ufeff\n[{\"a\":1}]\n", array},
		{"/in", "[\n  {\"a\":1},\n  {\"a\":2}\n]\n", array},
		{"/in", long, array},
		{"/in", inUTF16(binary.LittleEndian, long), array},
		{"/in.bz2", compress(t, "bzip2", long), array},
		{"/in", "{\r\n  \"a\": 1\r\n}\r\n{\r\n  \"a\": 2\r\n}\r\n", indented},
		{"/in", "{\"rows\": [\n{\"a\":1},\n{\"a\":2}\n]}", indented},
		{"/in", "{\"rows\":\n" + long + "}", indented},
		// In these only the first line is bad, and it can be skipped.
		{"/in", "[INFO] started\n{}\n", ""},
		{"/in", "[1]\n{}\n", ""},
		{"/in", "{\"a\":\n{}\n", ""},
		{"/in", "{\"a\":[\n{}\n{}\n", ""},
	} {
		for _, size := range []int64{0, 5} {
			_, _, err := read(t, jsonl.Rows[row.Row]{}, test.name, test.file, input.Settings{MaxSplit: size})
			if (err == nil) != (test.want == "") || err != nil && (!strings.HasPrefix(err.Error(), test.name) || !strings.Contains(err.Error(), test.want)) {
				t.Errorf("%.40q: got %v, want %q", test.file, err, test.want)
			}
		}
	}
}

func TestWrite(t *testing.T) {
	type item struct {
		Name  string  `row:"name"`
		Price float64 `row:"price"`
	}
	var format output.Flat[item, struct{}] = jsonl.Rows[item]{}
	part := output.Part{Storage: storage.NewMemory(), Folder: "/", Name: "part-00001", Settings: output.Settings{Codec: "gzip"}}
	w, err := format.Create(t.Context(), part)
	if err != nil {
		t.Fatal(err)
	}
	if err := w.Write(item{Name: "\xff"}, struct{}{}); err == nil || !strings.Contains(err.Error(), "UTF-8") {
		t.Errorf("text that is not UTF-8 gave %v", err)
	}
	if err := errors.Join(w.Write(item{"tea\n", 2}, struct{}{}), w.Close()); err != nil {
		t.Fatal(err)
	}
	const want = `{"name":"tea\n","price":2.0}` + "\n"
	if file, err := storage.ReadFile(t.Context(), part.Storage, "/part-00001.jsonl.gz"); string(file) != compress(t, "gzip", want) {
		t.Errorf("got %q, %v", file, err)
	}

	appendItem, line := format.Appender(part.Settings), make([]byte, 0, 100)
	if n := testing.AllocsPerRun(100, func() { line = appendItem(line[:0], item{"tea\n", 2}, struct{}{}) }); n > 0 || string(line) != want {
		t.Errorf("the appender gave %q, with %v allocations", line, n)
	}
	if output.Check(jsonl.Rows[int]{}) == nil {
		t.Error("a type that is no struct was accepted")
	}
}
