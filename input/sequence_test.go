package input_test

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/tuskless/input"
	"example.com/tuskless/input/inputtest"
	"example.com/tuskless/internal/testkit/short"
	"example.com/tuskless/storage"
)

func sequenceFixture(t testing.TB, name string) string {
	data, err := os.ReadFile("testdata/sequence/" + name)
	check(t, err)
	return string(data)
}

// sequenceLines prints each record of the input by a layout.
func sequenceLines[K, V any](t *testing.T, format input.Format[K, V], env input.Env, layout string, paths ...string) (string, error) {
	splits, err := format.Splits(t.Context(), env, paths)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, split := range splits {
		reader, err := format.Open(t.Context(), env, split)
		if err != nil {
			return "", err
		}
		key, value, err := reader.Next()
		for ; err == nil; key, value, err = reader.Next() {
			fmt.Fprintf(&text, layout, key, value)
		}
		if check(t, reader.Close()); err != io.EOF {
			return "", err
		}
	}
	return text.String(), nil
}

func sequenceText(t *testing.T, env input.Env, paths ...string) (string, error) {
	return sequenceLines(t, input.SequenceFileAsText{}, env, "%s\t%s\n", paths...)
}

func TestSequenceFilesFromHadoop(t *testing.T) {
	short.Skip(t)
	type vector struct{ File, Plain, KeyClass, ValueClass, Compression, Codec string }
	for _, v := range vectors[vector](t, "sequence/manifest.jsonl") {
		t.Run(v.File, func(t *testing.T) {
			// The name's suffix must mean nothing.
			data, want := sequenceFixture(t, v.File), sequenceFixture(t, v.Plain)
			env := envWith(t, map[string]string{"/in.gz": data})
			for _, pieces := range []int{1, 2, 3, 7, 23, 101} {
				env.MaxSplit = int64(len(data) / pieces)
				if got, err := sequenceText(t, env, "/in.gz"); err != nil || got != want {
					t.Fatalf("%d splits give %d bytes of %d, %v", pieces, len(got), len(want), err)
				}
			}
			header, err := input.ReadSequenceHeader(t.Context(), env, cutEvery(t, env, "/in.gz", 1<<30)[0].File)
			check(t, err)
			if header.KeyClass != v.KeyClass || header.ValueClass != v.ValueClass || header.Codec != v.Codec ||
				header.Blocks != (v.Compression == "block") || len(header.Metadata) > 0 != strings.Contains(v.File, "metadata") {
				t.Errorf("the header is %+v", header)
			}
		})
	}
}

func wantSequence[K, V any](t *testing.T, name, layout string) {
	t.Helper()
	env := envWith(t, map[string]string{"/in": sequenceFixture(t, name+"-none.seq")})
	if got, err := sequenceLines(t, input.SequenceFile[K, V]{}, env, layout, "/in"); err != nil || got != sequenceFixture(t, name+".txt") {
		t.Errorf("%s gives %.80q, %v", name, got, err)
	}
}

func TestSequenceFileTypes(t *testing.T) {
	wantSequence[string, []byte](t, "text-text", "%s\t%s\n")
	wantSequence[int64, string](t, "long-text", "%d\t%s\n")
	wantSequence[int32, []byte](t, "int-bytes", "%d\t% x\n")
	wantSequence[int, bool](t, "vlong-boolean", "%d\t%t\n")
	wantSequence[struct{}, string](t, "null-text", "(null)\t%[2]s\n")

	env := envWith(t, map[string]string{"/in": sequenceFixture(t, "long-text-none.seq"), "/empty": sequenceFixture(t, "empty-none.seq")})
	_, err := sequenceLines(t, input.SequenceFile[int32, string]{}, env, "", "/in")
	wantError(t, err, "keys of /in", "org.apache.hadoop.io.LongWritable", "int32")
	_, err = sequenceLines(t, input.SequenceFile[int32, bool]{}, env, "", "/empty")
	check(t, err)
}

func TestSequenceFileFaults(t *testing.T) {
	plain, blocks := sequenceFixture(t, "text-text-none.seq"), sequenceFixture(t, "text-text-block-gz.seq")
	for data, want := range map[string]string{
		"SEQUENCE\n":          "not a SequenceFile",
		gzipped(t, plain):     "not a SequenceFile",
		"SEQ\x04" + plain[4:]: "version at offset 3 is 4",
		strings.Replace(plain, "io.Text", "io.Mine", 1):        `"org.apache.hadoop.io.Mine" has no text form`,
		strings.Replace(blocks, "GzipCodec", "LzopCodec", 1):   `unknown codec "org.apache.hadoop.io.compress.LzopCodec"`,
		plain[:78] + "\x7f\xff\xff\xff" + plain[82:]:           "at offset 78: the file ends too soon",
		plain[:86] + "\x7f" + plain[87:]:                       "at offset 78: a key: its",
		blocks[:len(blocks)-1]:                                 "the file ends too soon",
		blocks[:len(blocks)-6] + "xx" + blocks[len(blocks)-4:]: "damaged gzip data",
	} {
		env := envWith(t, map[string]string{"/in": data})
		for _, env.MaxSplit = range []int64{0, 500} {
			_, err := sequenceText(t, env, "/in")
			wantError(t, err, "/in", want)
		}
	}
	env := envWith(t, map[string]string{"/in": plain})
	env.MaxRecord = 10
	if _, err := sequenceText(t, env, "/in"); !errors.Is(err, input.ErrRecordTooLarge) {
		t.Errorf("over the limit, the error is %v", err)
	}
}

func TestEmptyFileAmongSequenceFilesHasNoRecords(t *testing.T) {
	env := envWith(t, map[string]string{"/in/a": "", "/in/b": sequenceFixture(t, "text-text-none.seq"), "/in/c.gz": ""})
	want, err := sequenceText(t, env, "/in/b")
	check(t, err)
	if got, err := sequenceText(t, env, "/in"); got != want || err != nil {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
}

func TestSequenceFileChanged(t *testing.T) {
	data := sequenceFixture(t, "text-text-none.seq")
	env := envWith(t, map[string]string{"/in": data})
	splits, err := input.SequenceFileAsText{}.Splits(t.Context(), env, []string{"/in"})
	check(t, err)
	env.Storage = envWith(t, map[string]string{"/in": data[:1000]}).Storage
	if _, err := (input.SequenceFileAsText{}).Open(t.Context(), env, splits[0]); !errors.Is(err, input.ErrChanged) {
		t.Errorf("the error is %v", err)
	}
}

func TestMapFiles(t *testing.T) {
	const records = "a\t1\nb\t2\n"
	files := map[string]string{"/out/_SUCCESS": "", "/out/part-0/bloom": "bits"}
	for _, folder := range []string{"/out/part-0", "/out/part[1]"} {
		for _, name := range []string{"/data", "/index"} {
			files[folder+name] = sequenceFixture(t, "map"+name)
		}
	}
	// A file that is merely named so is input.
	files["/other/data"], files["/other/index"] = files["/out/part-0/data"], files["/out/part-0/data"]
	env := envWith(t, files)
	for path, copies := range map[string]int{"/out": 2, "/out/*": 2, "/out/part-0": 1, "/out,/out/part-0/data": 3, "/other": 2} {
		for _, env.Recursive = range []bool{false, true} {
			if got, err := sequenceText(t, env, path); err != nil || got != strings.Repeat(records, copies) {
				t.Errorf("%s among %q gives %q, %v", path, slices.Sorted(maps.Keys(files)), got, err)
			}
		}
	}
	env.Recursive = false
	check(t, storage.WriteFile(t.Context(), env.Storage, "/out/stray/file", nil))
	_, err := sequenceText(t, env, "/out")
	wantError(t, err, "Not a file", "/out/stray")
}

func TestSequenceFileAllocatesNothingPerRecord(t *testing.T) {
	for _, name := range []string{"none", "block-snappy"} {
		env := envWith(t, map[string]string{"/in": sequenceFixture(t, "large-text-int-"+name+"-defaults.seq")})
		reader, err := input.SequenceFileAsText{}.Open(t.Context(), env, cutEvery(t, env, "/in", 1<<30)[0])
		check(t, err)
		if n := testing.AllocsPerRun(10_000, func() { _, _, err = reader.Next() }); n > 0 {
			t.Errorf("%s: %v allocations for each record", name, n)
		}
		check(t, errors.Join(err, reader.Close()))
	}
}

func TestSequenceFileSplits(t *testing.T) {
	env := envWith(t, map[string]string{"/in": sequenceFixture(t, "large-text-int-block-snappy-defaults.seq")})
	env.Maps = 100
	splits, err := input.SequenceFileAsText{}.Splits(t.Context(), env, []string{"/in"})
	check(t, err)
	if len(splits) != 3 || splits[1].Start != 102_400 || splits[2].Memory < 1_000_000 {
		t.Errorf("the splits are %v, with %d bytes of memory", splits, splits[0].Memory)
	}
}

func TestWritable(t *testing.T) {
	bytes := input.Writable{Class: "org.apache.hadoop.io.BytesWritable", Data: []byte("\x00\x00\x00\x02vw")}
	text, err := bytes.AppendText(nil)
	if payload, ok := bytes.Payload(); !ok || string(payload) != "vw" || err != nil || string(text) != "76 77" {
		t.Errorf("the payload is %q and the text %q, %v", payload, text, err)
	}
	for _, bad := range []input.Writable{{Class: bytes.Class, Data: []byte{0}}, {Class: "org.example.Point", Data: bytes.Data}} {
		_, err := bad.AppendText(nil)
		wantError(t, err, bad.Class)
		if _, ok := bad.Payload(); ok {
			t.Errorf("%v has a payload", bad)
		}
	}
}

func TestSequenceFileConforms(t *testing.T) {
	for _, kind := range []string{"none", "record-deflate", "block-deflate"} {
		files := map[string]string{"a": sequenceFixture(t, "text-null-"+kind+".seq"), "b": sequenceFixture(t, "empty-"+kind+".seq")}
		check(t, inputtest.TestFormat(input.SequenceFileAsText{}, inputtest.Sample{Files: files}))
	}
}
