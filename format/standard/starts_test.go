package standard_test

import (
	"context"
	"io"
	"strings"
	"testing"

	"example.com/tuskless/format/catalog"
	"example.com/tuskless/format/standard"
	"example.com/tuskless/input"
	"example.com/tuskless/storage"
)

// A meteredFS counts the bytes that are read, on one goroutine.
type meteredFS struct {
	storage.FS
	read int
}

type meteredFile struct {
	storage.File
	fsys *meteredFS
}

func (m *meteredFS) Open(ctx context.Context, path string) (storage.File, error) {
	file, err := m.FS.Open(ctx, path)
	return meteredFile{file, m}, err
}

func (f meteredFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.File.ReadAt(p, offset)
	f.fsys.read += n
	return n, err
}

func TestReadersThatMayNotGuessDoNotEachBeginAtTheStart(t *testing.T) {
	const records, sync = 160_000, "0123456789abcdef"
	standard.Register()
	text := strings.Repeat("x", 50)
	const schema = `{"type":"record","name":"r","fields":[{"name":"a","type":"string"}]}`
	for name, data := range map[string]string{
		"/a.csv":  "a\n" + strings.Repeat(text+"\n", records),
		"/a.warc": strings.Repeat("WARC/1.0\nContent-Length: 50\n\n"+text+"\n\n", records),
		"/a.avro": "Obj\x01\x02\x16avro.schema\x88\x01" + schema + "\x00" + sync + strings.Repeat("\x02\x66\x64"+text+sync, records),
	} {
		fsys := &meteredFS{FS: storage.NewMemory()}
		if err := storage.WriteFile(t.Context(), fsys, name, []byte(data)); err != nil {
			t.Fatal(err)
		}
		env, format := input.Env{Storage: fsys, Starts: new(input.Starts)}, catalog.Options{}.Input()
		env.MaxSplit = int64(len(data) / 20)
		splits, err := format.Splits(t.Context(), env, []string{name})
		if err != nil {
			t.Fatal(err)
		}
		count := 0
		for _, split := range splits {
			reader, err := format.Open(t.Context(), env, split)
			if err != nil {
				t.Fatal(err)
			}
			for ; err == nil; count++ {
				_, _, err = reader.Next()
			}
			if count--; err != io.EOF || reader.Close() != nil {
				t.Fatal(err)
			}
		}
		if count != records || len(splits) < 20 || fsys.read > 2*len(data) {
			t.Errorf("%s: %d splits gave %d records, and read %d bytes of %d", name, len(splits), count, fsys.read, len(data))
		}
	}
}
