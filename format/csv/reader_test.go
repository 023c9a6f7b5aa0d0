package csv

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"example.com/tuskless/format/row"
	"example.com/tuskless/input"
	"example.com/tuskless/input/inputtest"
)

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.String()
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	plain, wide := table{{"a", "b"}, {"1", "2"}}, strings.Repeat("日", 40)
	for name, test := range map[string]struct {
		text   string
		format anyRows
		want   table
	}{
		"no last line break":      {text: "a,b\n1,2", want: plain},
		"CR CR LF":                {text: "a,b\r\r\n1,2\r\r\n", want: plain},
		"CR":                      {text: "a,b\r1,2\r", want: plain},
		"blank lines":             {text: "\n\r\na,b\n\n \t\n1,2\n\n", want: plain},
		"BOM and quoted header":   {text: "\ufeff\"a\",\"b\"\n1,2\n", want: plain},
		"Excel's line":            {text: "\ufeffsep=:\r\na:b\r\n1:2\r\n", want: plain},
		"bars":                    {text: "a|b\n1|2\n", want: plain},
		"tabs":                    {text: "a\tb\n\"1\"\t2\n", want: plain},
		"title, skipped":          {text: "\"Sales\r\n\r\n2024, all\r\na,b\r\n1,2\r\n", format: anyRows{SkipLines: 3}, want: plain},
		"no header":               {text: "1;2\n", format: anyRows{Header: []string{"a", "b"}}, want: plain},
		"gzip":                    {text: gzipped("a,b\n1,2\n"), want: plain},
		"empty":                   {text: ""},
		"only a BOM":              {text: "\ufeff"},
		"only a header":           {text: "a,b"},
		"UTF-16 that grows":       {text: utf16("a\n" + wide + "\nz\n"), want: table{{"a"}, {wide}, {"z"}}},
		"Latin-1":                 {text: "\xe9,b\n\xe9\xe9\xe9\xe9,\n,\n", format: anyRows{Encoding: charmap.ISO8859_1}, want: table{{"é", "b"}, {"éééé", ""}, {"", ""}}},
		"BOM over encoding":       {text: "\ufeffa\né\n", format: anyRows{Encoding: charmap.ISO8859_1}, want: table{{"a"}, {"é"}}},
		"not UTF-8":               {text: "a\n\xe9\n", want: table{{"a"}, {"\xe9"}}},
		"cell that holds rows":    {text: "a,b\n1,\"x\r\n2,y\n\"\"\"\n", want: table{{"a", "b"}, {"1", "x\r\n2,y\n\""}}},
		"bare quotes":             {text: "a,b\n4,5\" nail\n6,7\"\"\n", want: table{{"a", "b"}, {"4", `5" nail`}, {"6", `7""`}}},
		"row like the header":     {text: "a,b\na,b\n", want: table{{"a", "b"}, {"a", "b"}}},
		"decimal commas":          {text: "a;b\n1,5;2,50\n", want: table{{"a", "b"}, {"1,5", "2,50"}}},
		"the same with no header": {text: "1,5;2,50\n", format: anyRows{Header: []string{"a", "b"}}, want: table{{"a", "b"}, {"1,5", "2,50"}}},
		"separators in a name":    {text: "a,\"b;c;\nd\"\n007, 1.10\n", want: table{{"a", "b;c;\nd"}, {"007", " 1.10"}}},
		"chosen delimiter":        {text: "a,b;c\n1;2\n", format: anyRows{Delimiter: ';'}, want: table{{"a,b", "c"}, {"1", "2"}}},
		"repeated names":          {text: ",a,a,a_2,\n1,2,3,4,5\n", want: table{{"", "a", "a_3", "a_2", "_2"}, {"1", "2", "3", "4", "5"}}},
		"one column":              {text: "a\nx;y\n\"\"\n \nz\n", want: table{{"a"}, {"x;y"}, {""}, {" "}, {"z"}}},
		"one column of TSV":       {text: "a\nx, y\nz, w\n", format: anyRows{Delimiter: '\t'}, want: table{{"a"}, {"x, y"}, {"z, w"}}},
		"one column and a comma":  {text: "a,\n1,\n", want: table{{"a", ""}, {"1", ""}}},
		"tabs with quotes":        {text: "a\tb\n\"1\n\"\t2\n", format: anyRows{Quotes: QuotesYes}, want: table{{"a", "b"}, {"1\n", "2"}}},
		"tabs with none":          {text: "a\tb\n\"1\t\"2\"\n3\"\t4\n", format: anyRows{Quotes: QuotesNo}, want: table{{"a", "b"}, {`"1`, `"2"`}, {`3"`, "4"}}},
		"some fields":             {text: "a,b,c\n1,2,3\n", format: anyRows{Fields: []string{"c", "a"}}, want: table{{"c", "a"}, {"3", "1"}}},
	} {
		t.Run(name, func(t *testing.T) {
			env := store(t, test.text)
			for _, env.MaxSplit = range []int64{0, 1, 2, 3, 7} {
				if got, err := readAll(t, test.format, env); err != nil || !reflect.DeepEqual(got, test.want) {
					t.Fatalf("splits of %d: got %q, %v; want %q", env.MaxSplit, got, err, test.want)
				}
			}
		})
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	for _, test := range []struct {
		text   string
		format anyRows
		want   string
	}{
		{text: "a,b\n1,2\n3,4\n5,6\n7\n", want: "the row has 1 field and the header has 2"},
		{text: "a,b\n1,2\n3,\"4\n5,6\n", want: "the quote at offset 10 opens a cell and is never closed"},
		{text: "a,b\n1,\"2\n3,\"4\"\n", want: "the quote at offset 6 opens a cell, but text follows the one that closes it at offset 11"},
		{text: "a,\"b\n1,2\n", want: "in the header: the quote at offset 2"},
		{text: "a,b\n1,\"" + strings.Repeat("2,3\n", 1<<18), want: "the quote at offset 6 opens a cell and is not closed within 200000 bytes"},
		{text: "a,b\n1," + strings.Repeat("2", 200_000), want: "the row has more than 200000 bytes"},
		{text: "a,b\n" + strings.Repeat(",", 150_000), want: "the row has more than 100000 fields"},
		{text: strings.Repeat(",", row.MaxFields), want: "the header has more than 100000 fields"},
		{text: "a\tb\n\"1\t2\n3\"\t4\n", want: "does not close on that line: pass --quotes yes"},
		{text: "a\tb\n\"1\" she said\t2\n", want: "--quotes no"},
		{text: "a,b;c\n1,2;3\n", want: "both ',' and ';' cut the first row into 2 fields: choose one with --delimiter"},
		{text: "Sales\n\na;b\n1;2\n", want: "looks like a title"},
		{text: "Sales\nMay\na\tb\n1\t2\n", format: anyRows{Delimiter: '\t'}, want: "looks like a title"},
		{text: "a;b\n1;2\n3;4\n", format: anyRows{Delimiter: '\t'}, want: "the header has no tab, but ';' cuts it"},
		{text: "Sales,,\r\n,,\r\na,b,c\r\n1,2,3\r\n", want: "looks like a title"},
		{text: "Sales, 2024\r\n\r\na,b,c\r\n1,2,3\r\n", want: "--skip-lines"},
		{text: "a, b\n1, \"2, 3\"\n", want: "a quote that follows a space does not open a cell"},
		{text: "<!DOCTYPE html>\n<p>Not found\n", want: "a web page or XML"},
		{text: `{"a":1,"b":2}`, want: "--from jsonl"},
		{text: utf16("a,b\n1,2\n")[2:], want: "--encoding utf-16le"},
		{text: "\x00a\x00,\x00b\x00\n\x001\x00,\x002\x00\n", want: "--encoding utf-16le or utf-16be"},
		{text: "PK\x03\x04\x14\x00\x00\x00\x08\x00", want: "not text"},
		{text: gzipped("a,b\n1,2\n")[:20], want: "cut short"},
	} {
		env := store(t, test.text)
		env.MaxRecord = 200_000
		if _, err := readAll(t, test.format, env); err == nil || !strings.Contains(err.Error(), test.want) || !strings.Contains(err.Error(), "/in") {
			t.Errorf("%.40q: got the error %v; want one with the path and %q", test.text, err, test.want)
		}
	}
}

func TestOnlyAWrongWidthCanBeSkipped(t *testing.T) {
	env := store(t, "a,b\n\"1\n\"\"\"\n2,3\n4,\"5\"6\n7,8\n")
	file, _ := env.Storage.Stat(t.Context(), "/in")
	r, err := anyRows{}.Open(t.Context(), env, input.Split{File: file, Length: file.Size})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = r.Close() }()
	var got []string
	for range 4 {
		_, _, err := r.Next()
		if bad, ok := errors.AsType[*input.BadRecordError](err); ok {
			got = append(got, fmt.Sprintf("%d: skip %s", r.Position().Offset, bad.Text))
		} else {
			got = append(got, fmt.Sprintf("%d: %v", r.Position().Offset, err == nil))
		}
	}
	if want := []string{"4: skip \"1\n\"\"\"", "11: true", "15: false", "15: false"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for _, format := range []anyRows{{Delimiter: '"'}, {Delimiter: '\n'}, {Delimiter: '§'}, {SkipLines: -1}} {
		format.Columns = row.Schema{{Name: "a", Type: row.Type{Kind: row.Text}}}
		if _, err := readAll(t, format, store(t, "a\n1\n")); err == nil || format.Check() == nil {
			t.Errorf("%+v was accepted", format)
		}
	}
}

func TestConformanceWithColumnsInAnyOrder(t *testing.T) {
	type item struct {
		Name  string `row:"name"`
		Count int    `row:"count"`
	}
	err := inputtest.TestFormat(Rows[item]{}, inputtest.Sample{
		Files: map[string]string{
			"a.csv": "name,count\n\"x\ny,2\n\",1\n5\" nail,3\r\n",
			"b.csv": "count;other;name\n4;\"\";\"a\"\"b\"",
			"c.csv": "name,count\n",
			"d.tsv": "count\tname\n5\t\"t\tu\"\n",
		},
		Want: []inputtest.Record{
			{Key: "11", Value: "{x\ny,2\n 1}"}, {Key: "22", Value: `{5" nail 3}`}, {Key: "17", Value: `{a"b 4}`}, {Key: "11", Value: "{t\tu 5}"},
		},
	})
	if err != nil {
		t.Error(err)
	}
}

func TestRowsLongerThanTheBuffer(t *testing.T) {
	long := strings.Repeat("x\"\n,", bufferSize)
	text := "a,b\n" + strings.Repeat("1,\""+strings.ReplaceAll(long, `"`, `""`)+"\"\n", 2)
	got, err := readAll(t, anyRows{}, store(t, text))
	if err != nil || !reflect.DeepEqual(got, table{{"a", "b"}, {"1", long}, {"1", long}}) {
		t.Errorf("got %d rows, %v", len(got), err)
	}
}

// openOrders returns a reader for two columns of many rows, and their size.
func openOrders(t testing.TB, rows int) (open func() input.Reader[int64, *row.Row], size int) {
	var text strings.Builder
	text.WriteString("id,day,country,cents,note\n")
	notes := []string{"", "", "leave it at the door", `"a 5"" nail, please"`, "", "\"two\nlines\"", "soon"}
	for i := range rows {
		fmt.Fprintf(&text, "%d,2024-01-02,NZ,%d,%s\n", i, i*i%9973, notes[i*i%9973%len(notes)])
	}
	env, format := store(t, text.String()), anyRows{}.Select(row.Selection{"cents", "note"})
	file, _ := env.Storage.Stat(t.Context(), "/in")
	return func() input.Reader[int64, *row.Row] {
		r, err := format.Open(t.Context(), env, input.Split{File: file, Length: file.Size})
		if err != nil {
			t.Fatal(err)
		}
		return r
	}, text.Len()
}

func drain(t testing.TB, r input.Reader[int64, *row.Row]) {
	var err error
	for err == nil {
		_, _, err = r.Next()
	}
	if closing := r.Close(); !errors.Is(err, io.EOF) || closing != nil {
		t.Fatal(err, closing)
	}
}

func TestRowsAllocateNothing(t *testing.T) {
	open, _ := openOrders(t, 20_000)
	if allocations := testing.AllocsPerRun(1, func() { drain(t, open()) }); allocations > 200 {
		t.Errorf("20,000 rows took %v allocations", allocations)
	}
}

func BenchmarkRead(b *testing.B) {
	open, size := openOrders(b, 200_000)
	b.SetBytes(int64(size))
	for b.Loop() {
		drain(b, open())
	}
}
