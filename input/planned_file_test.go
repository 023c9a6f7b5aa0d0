package input_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"example.com/tuskless/codec"
	"example.com/tuskless/input"
	"example.com/tuskless/storage"
)

// A droppingFS fails each read that reaches its file's last byte.
type droppingFS struct {
	storage.FS
	err error
}

func (d droppingFS) Open(ctx context.Context, path string) (storage.File, error) {
	file, err := d.FS.Open(ctx, path)
	return droppingFile{file, d.err}, err
}

type droppingFile struct {
	storage.File
	err error
}

func (f droppingFile) ReadAt(p []byte, offset int64) (int, error) {
	if info, err := f.Stat(); err != nil || offset+int64(len(p)) >= info.Size {
		return 0, f.err
	}
	return f.File.ReadAt(p, offset)
}

func wantDropped[K, V any](t *testing.T, format input.Format[K, V], path, data string) {
	t.Helper()
	dropped := &fs.PathError{Op: "read", Path: path, Err: io.EOF}
	env := envWith(t, map[string]string{path: data})
	env.Storage = droppingFS{env.Storage, dropped}
	_, err := recordsBySplit(t, format, env, path)
	_, isDamage := errors.AsType[*codec.Error](err)
	if cause, _ := errors.AsType[*fs.PathError](err); cause != dropped || !errors.Is(err, dropped) ||
		isDamage || errors.Is(err, io.EOF) || errors.Is(err, input.ErrChanged) {
		t.Errorf("%T, %s: got %v", format, path, err)
	}
}

// A dropped connection often gives an error that wraps io.EOF.
func TestAWrappedEOFIsNoEndNoDamageAndNoChange(t *testing.T) {
	text := strings.Repeat("<"+randomText(rand.New(rand.NewPCG(1, 1)), "abcdefgh\n", 9998)+">", 2)
	for path, data := range map[string]string{
		"/short": "<>", "/plain": text, "/utf16": asUTF16LE(text), "/f.gz": gzipped(t, text), "/f.bz2": encodedBy(t, codec.Bzip2{}, text),
	} {
		for _, format := range []input.Format[int64, []byte]{
			input.Text{}, input.NLine{}, input.FixedLength{Length: 1}, input.Tagged{Begin: "<", End: ">"}, rawBytes(),
		} {
			wantDropped(t, format, path, data)
		}
		wantDropped(t, input.WholeFiles{}, path, data)
	}
	records, err := os.ReadFile("testdata/sequence/text-text-none.seq")
	check(t, err)
	wantDropped(t, input.SequenceFileAsText{}, "/f.seq", string(records))
}
