package input_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"example.com/tuskless/codec"
	"example.com/tuskless/input"
	"example.com/tuskless/input/inputtest"
)

// recordsBySplit plans and reads paths, and returns what came before any error.
func recordsBySplit[K, V any](t testing.TB, format input.Format[K, V], env input.Env, paths ...string) (all [][]inputtest.Record, err error) {
	splits, err := format.Splits(t.Context(), env, paths)
	if err != nil {
		return nil, err
	}
	for _, split := range splits {
		reader, err := format.Open(t.Context(), env, split)
		if err != nil {
			return all, err
		}
		var records []inputtest.Record
		key, value, err := reader.Next()
		for ; err == nil; key, value, err = reader.Next() {
			records = append(records, inputtest.Record{Key: fmt.Sprint(key), Value: fmt.Sprintf("%s", any(value))})
		}
		all = append(all, records)
		if closeErr := reader.Close(); err != io.EOF {
			return all, err
		} else if closeErr != nil {
			return all, closeErr
		}
	}
	return all, nil
}

func asTestRecords(lines []record) []inputtest.Record {
	records := []inputtest.Record{}
	for _, line := range lines {
		records = append(records, inputtest.Record{Key: fmt.Sprint(line.Offset), Value: line.Value})
	}
	return records
}

func asUTF16LE(text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return string(data)
}

func wantNoAllocations[K, V any](t *testing.T, format input.Format[K, V]) {
	t.Helper()
	env := envWith(t, map[string]string{"/in": strings.Repeat("key\tvalue\n", 60_000)})
	splits, err := format.Splits(t.Context(), env, []string{"/in"})
	check(t, err)
	reader, err := format.Open(t.Context(), env, splits[0])
	check(t, err)
	defer reader.Close()
	allocations := testing.AllocsPerRun(50, func() {
		for range 1000 {
			if _, _, err := reader.Next(); err != nil {
				t.Fatal(err)
			}
		}
	})
	if allocations > 0 {
		t.Errorf("%T allocates %v times for 1000 records", format, allocations)
	}
}

func TestFormatsAllocateNothingPerRecord(t *testing.T) {
	wantNoAllocations(t, input.KeyValue{})
	wantNoAllocations(t, input.NLine{Lines: 60_000})
	wantNoAllocations(t, input.FixedLength{Length: 10})
	wantNoAllocations(t, input.Combine[int64, []byte]{Format: input.Text{}})
}

func TestTextConforms(t *testing.T) {
	const data = "\ufeffone\r\n\n\ntwo\raaa\n\nlast"
	for _, delimiter := range []string{"", "\n\n", "aa"} {
		lines, _ := sequentialText(data, input.Settings{Delimiter: delimiter})
		check(t, inputtest.TestFormat(input.Text{Delimiter: delimiter}, inputtest.Sample{
			Files: map[string]string{"a": data, "b.gz": gzipped(t, data), "empty": ""},
			Want:  asTestRecords(append(lines, lines...)),
		}))
	}
}

func sampleOf(t *testing.T, paths ...string) inputtest.Sample {
	sample := inputtest.Sample{Files: map[string]string{}}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		check(t, err)
		sample.Files[filepath.Base(path)] = string(data)
	}
	return sample
}

func TestTextConformsOnCompressedBlocks(t *testing.T) {
	const text = "one\r\ntwo\nthree"
	var streams strings.Builder
	for _, part := range []string{text[:4], text[4:7], text[7:]} {
		w, err := codec.Bzip2{Level: 1}.NewWriter(&streams)
		check(t, err)
		_, err = io.WriteString(w, part)
		check(t, errors.Join(err, w.Close()))
	}
	check(t, inputtest.TestFormat(input.Text{}, inputtest.Sample{Files: map[string]string{"a.bz2": streams.String()}}))
}

func TestNLineHasTheKeysOfTextInCompressedBlocks(t *testing.T) {
	sample := sampleOf(t, "../codec/testdata/split/hadoop-concat.bz2", "../codec/testdata/split/bgzip.bgz")
	env := envWith(t, sample.Files)
	for name := range sample.Files {
		lines, err := recordsBySplit(t, input.Text{}, env, name)
		check(t, err)
		got, err := recordsBySplit(t, input.NLine{Lines: len(lines[0]) / 3}, env, name)
		check(t, err)
		if want := slices.Collect(slices.Chunk(lines[0], len(lines[0])/3)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: NLine's records differ from Text's", name)
		}
	}
}

func TestTaggedConforms(t *testing.T) {
	const data = "<<p>a</p></p> <p><p>\n</p>"
	records := []record{{1, "<p>a</p>"}, {14, "<p><p>\n</p>"}}
	check(t, inputtest.TestFormat(input.Tagged{Begin: "<p>", End: "</p>"}, inputtest.Sample{
		Files: map[string]string{"a": data, "b.gz": gzipped(t, data), "empty": ""},
		Want:  asTestRecords(append(records, records...)),
	}))
}

func TestSequenceFilesConform(t *testing.T) {
	const folder = "testdata/sequence/"
	check(t, inputtest.TestFormat(input.SequenceFile[[]byte, string]{},
		sampleOf(t, folder+"text-text-none.seq", folder+"text-text-record-snappy.seq")))
	check(t, inputtest.TestFormat(input.SequenceFileAsText{},
		sampleOf(t, folder+"int-bytes-block-deflate.seq", folder+"empty-none.seq")))
}
