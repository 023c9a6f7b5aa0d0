package parquet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"example.com/tuskless"
	"example.com/tuskless/format/row"
	"example.com/tuskless/input"
	"example.com/tuskless/internal/testkit/short"
	"example.com/tuskless/output"
	"example.com/tuskless/storage"
)

func writeFile[T any](t testing.TB, f Rows[T], codec string, rows []T) ([]byte, error) {
	t.Helper()
	part := output.Part{Storage: storage.NewMemory(), Folder: "/", Name: "part-00000", Settings: output.Settings{Codec: codec}}
	w, err := f.Create(t.Context(), part)
	if err != nil {
		return nil, err
	}
	for _, r := range rows {
		err = cmp.Or(err, w.Write(r, struct{}{}))
	}
	if err = cmp.Or(err, w.Close()); err != nil {
		return nil, err
	}
	return storage.ReadFile(t.Context(), part.Storage, "/part-00000.parquet")
}

func jsonLines(t testing.TB, rows []row.Row) string {
	t.Helper()
	var text []byte
	var w row.JSONWriter
	for _, r := range rows {
		var err error
		if text, err = w.AppendRow(text, r); err != nil {
			t.Fatal(err)
		}
		text = append(text, '\n')
	}
	return string(text)
}

func TestRandomTablesAreReadBack(t *testing.T) {
	for seed := range short.Count(uint64(80)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			count := []int{0, 1, 2, 9, 65, 258, 600}[seed%7]
			if seed < 3 {
				count = 12_000 // for several stripes and pages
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

// writeJSON writes objects that are separated by spaces.
func writeJSON(t *testing.T, schema, objects string) ([]byte, error) {
	t.Helper()
	columns, err := row.ParseSchema(schema)
	if err != nil {
		t.Fatal(err)
	}
	var rows []row.Row
	for object := range strings.FieldsSeq(objects) {
		r, err := new(row.JSONReader).Parse([]byte(object), nil)
		if err != nil {
			t.Fatal(err)
		}
		rows = append(rows, r)
	}
	return writeFile(t, Rows[row.Row]{Columns: columns}, "", rows)
}

func metadataOf(t *testing.T, file []byte) (metadata format.FileMetaData) {
	t.Helper()
	end := len(file) - trailerSize
	if err := thrift.Unmarshal(new(thrift.CompactProtocol), file[end-int(binary.LittleEndian.Uint32(file[end:])):end], &metadata); err != nil {
		t.Fatal(err)
	}
	return metadata
}

func TestWritesOrRefusesEachValue(t *testing.T) {
	for _, test := range []struct{ schema, value, want, fault string }{
		{schema: "time", value: `"0001-01-01T00:00:00.000001Z"`},
		{schema: "time", value: `"2024-01-01T00:00:00.000000001Z"`, fault: "finer than the column's unit, 1µs"},
		{schema: "clock", value: `"01:00:00.000000001"`, fault: "finer than the column's unit"},
		{schema: "time", value: `"+300000-01-01T00:00:00Z"`, fault: "outside the years"},
		{schema: "time(ns)", value: `"2262-04-11T23:47:16.854775807Z"`},
		{schema: "time(ns)", value: `"2262-04-11T23:47:16.854775808Z"`, fault: "outside the years"},
		{schema: "time(ns)", value: `"1677-09-21T00:12:43.145224192Z"`},
		{schema: "time(ns)", value: `"1677-09-21T00:12:43.145224191Z"`, fault: "outside the years"},
		{schema: "date", value: `"+9999999-01-01"`, fault: "outside the dates"},
		{schema: "decimal(20,3)", value: `-15e-1`, want: `-1.500`},
		{schema: "list<int8>", value: `[1,300]`, fault: `field "a": element 1: 300 does not fit`},
		{schema: "list<list<int8>>", value: `[1]`, fault: `element 0: `},
		{schema: "map<string,int8>", value: `{"z":1,"b":2,"z":3,"a":4}`, want: `{"b":2,"z":3,"a":4}`},
		{schema: "map<date,bool>", value: `{"2024-05-31":true}`},
		{schema: "map<list<int8>,bool>", value: `{"[1,2]":true}`},
		{schema: "object<x:int8,y:int8,z:int8>", value: `{"y":1,"x":2,"y":3}`, want: `{"x":2,"y":3,"z":null}`},
		{schema: "object<x:int8>", value: `{"w":1}`, fault: `field "w" is not in the schema`},
	} {
		file, err := writeJSON(t, "a:"+test.schema, `{"a":`+test.value+"}")
		got := ""
		if err == nil {
			got, err = readJSON(t, file)
		}
		if test.fault != "" && !strings.Contains(fmt.Sprint(err), test.fault) || test.fault == "" && got != `{"a":`+cmp.Or(test.want, test.value)+"}\n" {
			t.Errorf("%v: got %s, %v", test, got, err)
		}
	}
}

func TestWritesObjectsAndRowsWithNoFields(t *testing.T) {
	empty := row.Row{Names: []string{"a"}, Values: []row.Value{{Kind: row.Object, Data: []byte("{}")}}}
	for schema, rows := range map[*row.Schema][]row.Row{{{Name: "a", Type: row.Type{Kind: row.Object}}}: {empty}, {}: {{}, {}}} {
		file, err := writeFile(t, Rows[row.Row]{Columns: *schema}, "", rows)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := readJSON(t, file); err != nil || got != jsonLines(t, rows) {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestRefusesWhatParquetCannotHold(t *testing.T) {
	check := func(schema ...row.Field) error { return Rows[row.Row]{Columns: schema}.Check() }
	flag := row.Field{Name: "a", Type: row.Type{Kind: row.Bool}}
	deep := flag
	for range row.MaxDepth {
		deep.Type = row.Type{Kind: row.List, Fields: row.Schema{deep}}
	}
	_, notText := writeFile(t, Rows[struct{ A string }]{}, "", []struct{ A string }{{"caf\xe9"}})
	for want, err := range map[string]error{
		"two fields":    check(flag, flag),
		"127 deep":      check(deep),
		"incomplete":    check(row.Field{Name: "a", Type: row.Type{Kind: row.List}}),
		"decimal(18,2)": Rows[struct{ A row.Decimal }]{}.Check(),
		"not UTF-8":     notText,
	} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWritesStatistics(t *testing.T) {
	long := `"` + strings.Repeat("m", maxBound+5) + `"`
	for _, test := range []struct{ schema, values, want string }{
		{"int32", "3 null -2 null", "feffffff 03000000 2"},
		{"uint32", "4294967295 1", "01000000 ffffffff 0"},
		{"int32", "7 7 7 7 7 7 7 7 5 5", "05000000 07000000 0"}, // in a dictionary
		{"float32", "0.0", "00000080 00000000 0"},
		{"float32", "1 NaN 2", "  0"},
		{"decimal(19,0)", "1 -1", "ffffffffffffffffff 000000000000000001 0"},
		{"string", `"é" ` + long + ` "a"`, "61 c3a9 0"},
		{"string", `"a" ` + long, "  0"},
		{"bool", "null null", "  2"},
	} {
		file, err := writeJSON(t, "a:"+test.schema, `{"a":`+strings.ReplaceAll(test.values, " ", `} {"a":`)+"}")
		if err != nil {
			t.Fatal(err)
		}
		s := metadataOf(t, file).RowGroups[0].Columns[0].MetaData.Statistics
		if got := fmt.Sprintf("%x %x %d", s.MinValue, s.MaxValue, s.NullCount); got != test.want {
			t.Errorf("%s %.40s: got %s, want %s", test.schema, test.values, got, test.want)
		}
	}
}

func TestWritesRowGroupsWithAnEncodingForEachChunk(t *testing.T) {
	type record struct {
		ID   int
		Name string
	}
	records := make([]record, groupRows+1000)
	var want []byte
	for i := range records {
		records[i] = record{i, "n" + strconv.Itoa(max(i, groupRows))}
		want = fmt.Appendf(want, "{\"ID\":%d,\"Name\":%q}\n", i, records[i].Name)
	}
	file, err := writeFile(t, Rows[record]{}, "none", records)
	if err != nil {
		t.Fatal(err)
	}
	var chunks []string
	for _, group := range metadataOf(t, file).RowGroups {
		id := group.Columns[0].MetaData
		chunks = append(chunks, fmt.Sprint(storedInt(id.Statistics.MinValue), storedInt(id.Statistics.MaxValue), id.Encoding[1:], group.Columns[1].MetaData.Encoding[1:]))
	}
	expectLines(t, strings.Join(chunks, "\n"), "0 131071 [DELTA_BINARY_PACKED] [PLAIN RLE_DICTIONARY]\n131072 132071 [DELTA_BINARY_PACKED] [DELTA_LENGTH_BYTE_ARRAY]")
	if got, err := readJSON(t, file); err != nil || !strings.EqualFold(got, string(want)) {
		t.Errorf("other rows were read back: %v", err)
	}
}

// There are too many different floats for a dictionary, and each comes three times.
func TestRepeatedFloatsAreCompressed(t *testing.T) {
	type record struct{ X float64 }
	random, records := rand.New(rand.NewPCG(1, 2)), make([]record, 45_000)
	for i := range records {
		if records[i].X = random.Float64(); i >= len(records)/3 {
			records[i] = records[i-len(records)/3]
		}
	}
	file, err := writeFile(t, Rows[record]{}, "", records)
	if err != nil || len(file) > 4*len(records) {
		t.Errorf("%d floats take %d bytes: %v", len(records), len(file), err)
	}
}

func TestWritesAWideTable(t *testing.T) {
	schema, rows := make(row.Schema, 4000), make([]row.Row, 20)
	for i := range schema {
		schema[i] = row.Field{Name: fmt.Sprint("c", i), Type: row.Type{Kind: row.Int}}
	}
	for i := range rows {
		rows[i].Names = schema.Names()
		for j := range schema {
			rows[i].Values = append(rows[i].Values, row.Value{Kind: row.Int, Int: int64(i * j)})
		}
	}
	file, err := writeFile(t, Rows[row.Row]{Columns: schema}, "none", rows)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := readJSON(t, file); err != nil || got != jsonLines(t, rows) {
		t.Errorf("other rows were read back: %v", err)
	}
}

func TestWritingAllocatesNothingPerRow(t *testing.T) {
	schema, err := row.ParseSchema("a:decimal(30,2),b:list<time>,c:map<string,object<x:float64,y:bytes>>")
	if err != nil {
		t.Fatal(err)
	}
	r, _ := new(row.JSONReader).Parse([]byte(`{"a":1.5,"b":["`+time.Time{}.Format(time.RFC3339)+`"],"c":{"k":{"y":"AA==","x":0.5},"j":null}}`), nil)
	w, err := Rows[row.Row]{Columns: schema}.Create(t.Context(), output.Part{Storage: storage.NewMemory(), Folder: "/", Name: "part"})
	if err != nil {
		t.Fatal(err)
	}
	allocations := testing.AllocsPerRun(2000, func() { err = cmp.Or(err, w.Write(r, struct{}{})) })
	if err = cmp.Or(err, w.Close()); err != nil || allocations > 0 {
		t.Errorf("%v allocations a row, %v", allocations, err)
	}
}

func TestAJobChoosesTheCodecBeforeAnyWork(t *testing.T) {
	type word struct{ Text string }
	const refused = -1
	for name, want := range map[string]pageCodec{
		"": format.Zstd, "none": format.Uncompressed, "GzipCodec": format.Gzip, "snappy": format.Snappy, "lz4": format.Lz4Raw,
		"bzip2": refused, "DefaultCodec": refused,
	} {
		mapped := false
		toWord := func(c *tuskless.Context[word, struct{}], _ int64, line []byte) error {
			mapped = true
			c.Emit(word{string(line)}, struct{}{})
			return nil
		}
		job := tuskless.Define("words as Parquet "+name, func(p tuskless.Paths) (*tuskless.Job[word, struct{}], error) {
			return &tuskless.Job[word, struct{}]{
				Input:  tuskless.Map(p.Inputs, input.Text{}, tuskless.EachRecord(toWord)),
				Output: tuskless.Write(output.Lazy(Rows[word]{}), p.Output),
			}, nil
		})
		files := envWith(t, []byte("one\n")).Storage
		_, err := job.Run(t.Context(), tuskless.Paths{Inputs: []string{samplePath}, Output: "/out"}, tuskless.Options{Storage: files, Output: output.Settings{Codec: name}})
		if want == refused {
			if mapped || !strings.Contains(fmt.Sprint(err), "choose zstd") {
				t.Errorf("%s: mapped is %t, and the error %v", name, mapped, err)
			}
			continue
		}
		file, readErr := storage.ReadFile(t.Context(), files, "/out/part-00000.parquet")
		if err = cmp.Or(err, readErr); err != nil {
			t.Fatal(err)
		}
		if got := metadataOf(t, file).RowGroups[0].Columns[0].MetaData.Codec; got != want {
			t.Errorf("%q gave %v, want %v", name, got, want)
		}
	}
}
