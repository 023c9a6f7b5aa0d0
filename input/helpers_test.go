package input_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"example.com/tuskless/codec"
	"example.com/tuskless/input"
	"example.com/tuskless/storage"
)

type record struct {
	Offset int64
	Value  string
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func envWith(t testing.TB, files map[string]string) input.Env {
	env := input.Env{Storage: storage.NewMemory()}
	for name, data := range files {
		check(t, storage.WriteFile(t.Context(), env.Storage, name, []byte(data)))
	}
	return env
}

func vectors[T any](t *testing.T, name string) (all []T) {
	data, err := os.ReadFile("testdata/" + name)
	check(t, err)
	for line := range bytes.Lines(data) {
		var vector T
		check(t, json.Unmarshal(line, &vector))
		all = append(all, vector)
	}
	if len(all) == 0 {
		t.Fatalf("%s has no vectors", name)
	}
	return all
}

func gzipped(t testing.TB, text string) string { return encodedBy(t, codec.Gzip{}, text) }

func encodedBy(t testing.TB, compression codec.Codec, text string) string {
	var out bytes.Buffer
	w, err := compression.NewWriter(&out)
	check(t, err)
	_, err = io.WriteString(w, text)
	check(t, errors.Join(err, w.Close()))
	return out.String()
}

// cutEvery cuts a file at each multiple of size, with no allowance for the last split.
func cutEvery(t testing.TB, env input.Env, path string, size int64) (splits []input.Split) {
	file, err := env.Storage.Stat(t.Context(), path)
	check(t, err)
	for start := int64(0); start == 0 || start < file.Size; start += size {
		splits = append(splits, input.Split{File: file, Start: start, Length: min(size, file.Size-start)})
	}
	return splits
}

// cutAtRandom cuts a file into splits of up to most bytes, some of them empty.
func cutAtRandom(t testing.TB, env input.Env, path string, random *rand.Rand, most int64) (splits []input.Split) {
	whole := cutEvery(t, env, path, 1<<40)[0]
	for start := int64(0); start < whole.Length; {
		length := min(random.Int64N(most+1), whole.Length-start)
		splits, start = append(splits, input.Split{File: whole.File, Start: start, Length: length}), start+length
	}
	return splits
}

func readSplits(ctx context.Context, env input.Env, splits []input.Split) ([]record, error) {
	return readSplitsAs(ctx, input.Text{}, env, splits)
}

func readSplitsAs(ctx context.Context, format input.Format[int64, []byte], env input.Env, splits []input.Split) (records []record, err error) {
	for _, split := range splits {
		reader, err := format.Open(ctx, env, split)
		if err != nil {
			return records, err
		}
		for {
			offset, line, err := reader.Next()
			if err == io.EOF {
				break
			} else if err != nil {
				_ = reader.Close()
				return records, err
			}
			if reader.Position() != (input.Position{Path: split.File.Path, Offset: offset}) {
				return nil, errors.New("wrong position " + reader.Position().String())
			}
			records = append(records, record{offset, string(line)})
		}
		if err := reader.Close(); err != nil {
			return records, err
		}
	}
	return records, nil
}

func readText(ctx context.Context, env input.Env, paths ...string) ([]record, error) {
	splits, err := input.Text{}.Splits(ctx, env, paths)
	if err != nil {
		return nil, err
	}
	return readSplits(ctx, env, splits)
}

// sequentialLines is the reference for the line reader.
func sequentialLines(data, delimiter string) (records []record) {
	terminators := []string{"\r\n", "\r", "\n"}
	if delimiter != "" {
		terminators = []string{delimiter}
	}
	start := 0
scan:
	for i := 0; i < len(data); {
		for _, terminator := range terminators {
			if strings.HasPrefix(data[i:], terminator) {
				records = append(records, record{int64(start), data[start:i]})
				i += len(terminator)
				start = i
				continue scan
			}
		}
		i++
	}
	if start < len(data) {
		records = append(records, record{int64(start), data[start:]})
	}
	return records
}

// sequentialText is the reference for the text format.
func sequentialText(data string, settings input.Settings) (kept []record, dropped int64) {
	lines := sequentialLines(data, settings.Delimiter)
	for i, line := range lines {
		size := len(data) - int(line.Offset)
		if i+1 < len(lines) {
			size = int(lines[i+1].Offset - line.Offset)
		}
		if rest, ok := strings.CutPrefix(line.Value, "\ufeff"); ok && i == 0 {
			line.Value, size = rest, size-3
		}
		if settings.MaxLine > 0 && size >= settings.MaxLine {
			dropped++
		} else if size > 0 {
			kept = append(kept, line)
		}
	}
	return kept, dropped
}

func randomText(random *rand.Rand, alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

// A watchedFS counts the bytes read and, given a source of chance, shortens reads.
type watchedFS struct {
	storage.FS
	random *rand.Rand
	read   int
	mu     sync.Mutex
}

func (w *watchedFS) Open(ctx context.Context, path string) (storage.File, error) {
	file, err := w.FS.Open(ctx, path)
	return watchedFile{file, w}, err
}

type watchedFile struct {
	storage.File
	fs *watchedFS
}

func (f watchedFile) ReadAt(p []byte, offset int64) (int, error) {
	f.fs.mu.Lock()
	defer f.fs.mu.Unlock()
	if f.fs.random != nil && offset > 0 {
		p = p[:min(len(p), 1+f.fs.random.IntN(5))]
	}
	n, err := f.File.ReadAt(p, offset)
	f.fs.read += n
	return n, err
}

// trickle is a codec that changes nothing and gives one byte for each read.
type trickle struct{ codec.Codec }

func (trickle) Info() codec.Info { return codec.Info{Name: "trickle", Suffix: ".trickle"} }

func (trickle) NewReader(r io.Reader) (io.ReadCloser, error) {
	return io.NopCloser(iotest.DataErrReader(iotest.OneByteReader(r))), nil
}
