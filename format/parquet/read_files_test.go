package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"example.com/tuskless/format/row"
	"example.com/tuskless/input"
	"example.com/tuskless/storage"
)

// This file has what the reader's tests use to build files and to read them.

const samplePath = "/in/sample.parquet"

// pyarrowFiles each hold the rows of testdata/table.jsonl. See testdata/make.py.
var pyarrowFiles = []string{"dictionary", "delta", "streams", "plain", "fallback", "checksums", "brotli"}

func testdata(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// A countingStore counts the reads of its files.
type countingStore struct {
	storage.FS
	reads, bytes atomic.Int64
}

type countingFile struct {
	storage.File
	store *countingStore
}

func (s *countingStore) Open(ctx context.Context, path string) (storage.File, error) {
	file, err := s.FS.Open(ctx, path)
	return countingFile{file, s}, err
}

func (f countingFile) ReadAt(p []byte, offset int64) (int, error) {
	f.store.reads.Add(1)
	f.store.bytes.Add(int64(len(p)))
	return f.File.ReadAt(p, offset)
}

// envWith returns a job's environment in which samplePath holds file.
func envWith(t testing.TB, file []byte) input.Env {
	t.Helper()
	store := storage.NewMemory()
	if err := storage.WriteFile(t.Context(), store, samplePath, file); err != nil {
		t.Fatal(err)
	}
	return input.Env{Storage: &countingStore{FS: store}, MaxRecord: 1 << 20}
}

// eachRow plans and reads samplePath.
func eachRow[T any](t testing.TB, format input.Format[int64, T], env input.Env, visit func(T) error) error {
	splits, err := format.Splits(t.Context(), env, []string{samplePath})
	for _, split := range splits {
		reader, err := format.Open(t.Context(), env, split)
		if err != nil {
			return err
		}
		for err == nil {
			var value T
			if _, value, err = reader.Next(); err == nil {
				err = visit(value)
			}
		}
		if closeErr := reader.Close(); err != io.EOF || closeErr != nil {
			return errors.Join(err, closeErr)
		}
	}
	return err
}

// readJSON returns the selected fields of a file's rows as JSON Lines.
func readJSON(t testing.TB, file []byte, fields ...string) (string, error) {
	var writer row.JSONWriter
	var lines []byte
	err := eachRow(t, Rows[row.Row]{}.Select(fields), envWith(t, file), func(r *row.Row) (err error) {
		lines, err = writer.AppendRow(lines, *r)
		lines = append(lines, '\n')
		return err
	})
	return string(lines), err
}

func expectLines(t *testing.T, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(strings.TrimSpace(got), "\n"), strings.Split(strings.TrimSpace(want), "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("row %d is\n%s\nwant\n%s", i, gotLines[i], wantLines[i])
		}
	}
	if len(gotLines) != len(wantLines) {
		t.Fatalf("got %d rows, want %d", len(gotLines), len(wantLines))
	}
}

// A builtFile is a file that is put together byte by byte, for what pyarrow does not write.
type builtFile struct {
	fields []format.SchemaElement // depth first
	rows   int64                  // in each row group
	chunks [][]builtPage          // of each row group
	groups int                    // zero means one
	codec  format.CompressionCodec
	edit   func(*format.FileMetaData)
}

// A builtPage is a version 1 page of plain values.
type builtPage struct {
	entries int
	data    []byte
	stored  []byte // data as compressed, if it is
	levels  format.Encoding
}

func groupField(name string, repetition format.FieldRepetitionType, children int32, mark ...deprecated.ConvertedType) format.SchemaElement {
	e := format.SchemaElement{Name: name, RepetitionType: thrift.New(repetition), NumChildren: thrift.Null[int32]{V: children, Valid: children > 0}}
	if mark != nil {
		e.ConvertedType.Set(mark[0])
	}
	return e
}

func leafField(name string, repetition format.FieldRepetitionType, stored format.Type, mark ...deprecated.ConvertedType) format.SchemaElement {
	e := groupField(name, repetition, 0, mark...)
	e.Type.Set(stored)
	return e
}

// pageOf takes each kind of levels as a string of digits, which is empty if the column has none.
func pageOf[T any](repetitions, definitions string, values ...T) []builtPage {
	var data []byte
	for _, levels := range []string{repetitions, definitions} {
		if levels != "" {
			data = binary.LittleEndian.AppendUint32(data, uint32(2*len(levels)))
		}
		for _, digit := range []byte(levels) {
			data = append(data, 1<<1, digit-'0') // a run of one
		}
	}
	data, _ = binary.Append(data, binary.LittleEndian, values)
	return []builtPage{{entries: max(len(definitions), len(values)), data: data, levels: format.RLE}}
}

func (b builtFile) bytes(t testing.TB) []byte {
	t.Helper()
	marshal := func(value any) []byte {
		data, err := thrift.Marshal(new(thrift.CompactProtocol), value)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	root := groupField("root", format.Required, int32(len(b.fields)))
	for _, field := range b.fields {
		root.NumChildren.V -= field.NumChildren.V
	}
	meta := format.FileMetaData{Schema: append([]format.SchemaElement{root}, b.fields...)}
	leaves := slices.DeleteFunc(slices.Clone(b.fields), func(e format.SchemaElement) bool { return !e.Type.Valid })
	file := bytes.NewBufferString(magic)
	for range max(b.groups, 1) {
		group := format.RowGroup{NumRows: b.rows}
		for i, pages := range b.chunks {
			chunk := format.ColumnMetaData{Type: leaves[i].Type.V, Codec: b.codec, DataPageOffset: int64(file.Len())}
			for _, page := range pages {
				if page.stored == nil {
					page.stored = page.data
				}
				header := marshal(format.PageHeader{
					UncompressedPageSize: int32(len(page.data)), CompressedPageSize: int32(len(page.stored)),
					DataPageHeader: thrift.New(format.DataPageHeader{NumValues: int32(page.entries), DefinitionLevelEncoding: page.levels, RepetitionLevelEncoding: page.levels}),
				})
				file.Write(header)
				file.Write(page.stored)
				chunk.NumValues += int64(page.entries)
				chunk.TotalUncompressedSize += int64(len(header) + len(page.data))
			}
			chunk.TotalCompressedSize = int64(file.Len()) - chunk.DataPageOffset
			group.Columns = append(group.Columns, format.ColumnChunk{MetaData: chunk})
		}
		meta.RowGroups, meta.NumRows = append(meta.RowGroups, group), meta.NumRows+b.rows
	}
	if b.edit != nil {
		b.edit(&meta)
	}
	return withFooter(file.Bytes(), marshal(meta))
}

func withFooter(pages, footer []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(append(pages, footer...), uint32(len(footer))), magic...)
}

// numbersFile has one column, n, with 1, 2 and 3.
func numbersFile() builtFile {
	return builtFile{
		fields: []format.SchemaElement{leafField("n", format.Required, format.Int32)},
		rows:   3, chunks: [][]builtPage{pageOf[int32]("", "", 1, 2, 3)},
	}
}
