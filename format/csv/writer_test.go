package csv

import (
	"cmp"
	stdcsv "encoding/csv"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"

	"example.com/tuskless/format/row"
	"example.com/tuskless/output"
	"example.com/tuskless/storage"
)

// write returns the name and text of the part that holds the rows.
func write[T any](t *testing.T, format Rows[T], rows ...T) (name, text string, err error) {
	t.Helper()
	fsys := storage.NewMemory()
	w, err := format.Create(t.Context(), output.Part{Storage: fsys, Folder: "/", Name: "part-00000"})
	if err != nil {
		return "", "", err
	}
	for _, r := range rows {
		err = cmp.Or(err, w.Write(r, struct{}{}))
	}
	if err = cmp.Or(err, w.Close()); err != nil {
		return "", "", err
	}
	files, _ := fsys.List(t.Context(), "/")
	data, err := storage.ReadFile(t.Context(), fsys, files[0].Path)
	return files[0].Path, string(data), err
}

func TestWriteStructs(t *testing.T) {
	type item struct {
		Name  string `row:"name"`
		Count *int   `row:"count"`
		Tags  []int  `row:"tags"`
	}
	for _, test := range []struct {
		format     Rows[item]
		rows       []item
		name, text string
	}{
		{name: "/part-00000.csv", text: "name,count,tags\n"},
		{rows: []item{{`5" nail`, new(2), []int{1, 2}}}, name: "/part-00000.csv", text: "name,count,tags\n\"5\"\" nail\",2,\"[1,2]\"\n"},
		{Rows[item]{Delimiter: '\t', Quotes: QuotesNo}, []item{{`"a,`, nil, []int{1}}}, "/part-00000.tsv", "name\tcount\ttags\n\"a,\t\t[1]\n"},
		{Rows[item]{Encoding: charmap.ISO8859_1}, []item{{"é", nil, []int{1}}}, "/part-00000.csv", "name,count,tags\n\xe9,,[1]\n"},
	} {
		if name, text, err := write(t, test.format, test.rows...); err != nil || name != test.name || text != test.text {
			t.Errorf("got %s with %q, %v; want %s with %q", name, text, err, test.name, test.text)
		}
	}
	if _, _, err := write(t, Rows[item]{Quotes: QuotesNo}, item{Name: "a\nb"}); err == nil || !strings.Contains(err.Error(), `"name"`) {
		t.Errorf("a line break with no quotes: got %v", err)
	}
	if _, _, err := write(t, Rows[item]{Encoding: charmap.ISO8859_1}, item{Name: "é日"}); err == nil || !strings.Contains(err.Error(), "has no '日'") {
		t.Errorf("a character that the encoding lacks: got %v", err)
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	parts := []string{"", "", "", "", "x", "\xff", `"`, ",", ";", "\t", "|", " ", "\n", "\r", "\ufeff"}
	for range 1000 {
		want, width := make(table, 2+random.IntN(3)), 1+random.IntN(3)
		for i := range want {
			for len(want[i]) < width {
				cell := parts[random.IntN(len(parts))] + parts[random.IntN(len(parts))]
				if i > 0 || !slices.Contains(want[0], cell) && (cell != "" || width != 2) { // "a," looks like a title
					want[i] = append(want[i], cell)
				}
			}
		}
		format := anyRows{Delimiter: rune(",;|\t"[random.IntN(4)])}
		for _, name := range want[0] {
			format.Columns = append(format.Columns, row.Field{Name: name, Type: row.Type{Kind: row.Cell}})
		}
		rows := make([]row.Row, len(want)-1)
		for i, cells := range want[1:] {
			rows[i].Names = want[0]
			for _, cell := range cells {
				rows[i].Values = append(rows[i].Values, row.Value{Kind: row.Cell, Data: []byte(cell)})
			}
		}
		_, text, err := write(t, Rows[row.Row]{Columns: format.Columns, Delimiter: format.Delimiter, Quotes: format.Quotes}, rows...)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := readAll(t, anyRows{Quotes: QuotesYes}, store(t, text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q reads as %q, %v; want %q", text, got, err, want)
		}
		oracle := stdcsv.NewReader(strings.NewReader(text))
		oracle.Comma = format.Delimiter
		if got, err := oracle.ReadAll(); !strings.Contains(text, "\r\n") && !reflect.DeepEqual(table(got), want) {
			t.Fatalf("encoding/csv reads %q as %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestAppenderForKeepsAFilesDelimiter(t *testing.T) {
	env := store(t, "a;b\n1;2\n3;4\n")
	env.MaxSplit = 6
	splits, err := anyRows{}.Splits(t.Context(), env, []string{"/in"})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := (anyRows{}).AppenderFor(t.Context(), env, splits[1]); err != nil || got.Delimiter != ';' {
		t.Errorf("got %+v, %v", got, err)
	}
}
