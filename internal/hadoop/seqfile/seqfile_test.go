package seqfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/tuskless/codec"
)

type record struct{ key, value string }

// bare is a user's codec that changes nothing, so damage reaches the container.
type bare struct{}

func (bare) Info() codec.Info                              { return codec.Info{Name: "bare", Classes: []string{"org.example.Bare"}} }
func (bare) NewReader(r io.Reader) (io.ReadCloser, error)  { return io.NopCloser(r), nil }
func (bare) NewWriter(w io.Writer) (io.WriteCloser, error) { return bareWriter{w}, nil }

type bareWriter struct{ io.Writer }

func (bareWriter) Close() error { return nil }

var kinds = []Header{{}, {Codec: "org.example.Bare"}, {Codec: "org.example.Bare", Blocks: true}}

// write puts a sync point after every few records.
func write(t testing.TB, header Header, every int, records []record) []byte {
	var file bytes.Buffer
	w := Writer{Header: header, File: &file}
	w.Codec, _ = codec.Set{bare{}}.ByName(header.Codec)
	for i, r := range records {
		if err := w.Write([]byte(r.key), []byte(r.value)); err != nil {
			t.Fatal(err)
		}
		if (i+1)%every == 0 {
			w.flush()
		}
	}
	if err := w.Finish(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// read cuts the file at each multiple of size.
func read(file []byte, size, maxRecord int) (records []record, err error) {
	for start := 0; start == 0 || start < len(file); start += size {
		r, err := Open(bytes.NewReader(file), int64(len(file)), codec.Set{bare{}})
		if err != nil {
			return nil, err
		}
		r.Select(int64(start), int64(min(start+size, len(file))), maxRecord)
		for {
			key, value, err := r.Next()
			if err == io.EOF {
				break
			} else if err != nil {
				return records, err
			}
			records = append(records, record{string(key), string(value)})
		}
	}
	return records, nil
}

func someRecords(n, longest int) (records []record) {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	for i := range n {
		records = append(records, record{strings.Repeat("k", i%3), strings.Repeat("\xff", random.IntN(longest))})
	}
	return records
}

func TestEveryCut(t *testing.T) {
	for _, header := range kinds {
		for _, n := range []int{0, 1, 20} {
			want := someRecords(n, 30)
			file := write(t, header, 3, want)
			for size := 1; size <= len(file); size++ {
				if got, err := read(file, size, 0); err != nil || !slices.Equal(got, want) {
					t.Fatalf("%+v cut every %d gives %d of %d records, %v", header, size, len(got), n, err)
				}
			}
		}
	}
}

func TestRecordsLargerThanTheBuffer(t *testing.T) {
	want := someRecords(8, 3*maxRead)
	for _, header := range kinds {
		if got, err := read(write(t, header, 100, want), 100_001, 0); err != nil || !slices.Equal(got, want) {
			t.Errorf("%+v gives %d records, %v", header, len(got), err)
		}
	}
}

func TestTruncation(t *testing.T) {
	want := someRecords(7, 9)
	for _, header := range kinds {
		file := write(t, header, 3, want)
		// A file may end after any record or block, and after a sync point between records.
		edges := map[int]int{len(write(t, header, 3, nil)): 0}
		for n := 1; n <= len(want); n++ {
			if edge := len(write(t, header, 3, want[:n])); !header.Blocks || n%3 == 0 {
				edges[edge] = n
				if !header.Blocks && n%3 == 0 {
					edges[edge+syncSize] = n
				}
			}
		}
		edges[0] = 0
		for length := range file {
			for _, size := range []int{7, 50, len(file)} {
				got, err := read(file[:length], size, 0)
				if n, ok := edges[length]; ok && (err != nil || !slices.Equal(got, want[:n])) {
					t.Fatalf("%+v ending at the edge %d gives %d records, %v", header, length, len(got), err)
				} else if !ok && !strings.Contains(fmt.Sprint(err), "at offset") {
					t.Fatalf("%+v cut short at %d, in splits of %d, gives the error %v", header, length, size, err)
				}
			}
		}
	}
}

// sameAtAnyCut holds for any bytes: splits give what one reader does, or fail.
func sameAtAnyCut(t *testing.T, file []byte, size int) {
	want, wholeErr := read(file, len(file)+1, 1<<16)
	got, err := read(file, size, 1<<16)
	if err == nil && (wholeErr != nil || !slices.Equal(got, want)) || wholeErr == nil && err != nil && !errors.Is(err, errOwnMarker) {
		t.Fatalf("%q in splits of %d gives %q, %v; whole it gives %q, %v", file, size, got, err, want, wholeErr)
	}
}

func TestCorruption(t *testing.T) {
	for _, header := range kinds {
		clean := write(t, header, 3, someRecords(7, 9))
		for i := range clean {
			for _, flip := range []byte{1, 0x20, 0xff} {
				file := bytes.Clone(clean)
				file[i] ^= flip
				sameAtAnyCut(t, file, 31)
			}
		}
	}
}

func TestFileInsideAFile(t *testing.T) {
	records := someRecords(9, 9)
	for _, header := range kinds {
		inner := string(write(t, header, 3, records))

		want := append([]record{{"file", inner}}, records...)
		file := write(t, header, 3, want)
		for size := 1; size < len(file); size += 3 {
			if got, err := read(file, size, 0); err != nil || !slices.Equal(got, want) {
				t.Fatalf("%+v cut every %d gives %d records, %v", header, size, len(got), err)
			}
		}

		// A file that starts as the inner one does has the same marker.
		want = slices.Concat(records[:3], []record{{"file", inner}})
		file = write(t, header, 3, want)
		refused := 0
		for size := 1; size <= len(file); size++ {
			if got, err := read(file, size, 0); errors.Is(err, errOwnMarker) && size < len(file) {
				refused++
			} else if err != nil || !slices.Equal(got, want) {
				t.Fatalf("%+v cut every %d gives %d records, %v", header, size, len(got), err)
			}
		}
		if refused == 0 {
			t.Errorf("%+v: no cut met the inner marker", header)
		}
	}
}

func TestLimits(t *testing.T) {
	for _, header := range append([]Header{{Codec: "gzip"}, {Codec: "gzip", Blocks: true}}, kinds...) {
		file := write(t, header, 1, []record{{"k", strings.Repeat("v", 99)}})
		if _, err := read(file, len(file), 100); err != nil {
			t.Errorf("%+v at the limit: %v", header, err)
		}
		if _, err := read(file, len(file), 99); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%+v over the limit: %v", header, err)
		}
	}
	for _, blocks := range []bool{false, true} {
		bomb := write(t, Header{Codec: "gzip", Blocks: blocks}, 1, []record{{"", string(make([]byte, 2*blockRoom))}})
		r, _ := Open(bytes.NewReader(bomb), int64(len(bomb)), nil)
		r.Select(0, int64(len(bomb)), 100)
		if _, _, err := r.Next(); !errors.Is(err, ErrTooLarge) || int64(cap(r.inflated)) > r.Memory()+100 {
			t.Errorf("a bomb took %d bytes of %d and gave %v", cap(r.inflated), r.Memory(), err)
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, header := range append([]Header{{Codec: "gzip", Blocks: true, Metadata: map[string]string{"a": "b"}}}, kinds...) {
		f.Add(write(f, header, 2, someRecords(5, 9)), uint8(20))
	}
	f.Fuzz(func(t *testing.T, file []byte, size uint8) { sameAtAnyCut(t, file, 1+int(size)+len(file)/16) })
}

func TestAFileThatShrinksIsNoEmptyRange(t *testing.T) {
	file := write(t, Header{}, 1, slices.Repeat([]record{{"key", strings.Repeat("v", 1000)}}, 100))
	size := int64(len(file))
	for _, start := range []int64{0, size * 3 / 4} {
		r, err := Open(bytes.NewReader(file[:size/2]), size, nil)
		if err != nil {
			t.Fatal(err)
		}
		for r.Select(start, size, 0); err == nil; {
			_, _, err = r.Next()
		}
		if !errors.Is(err, errShrunk) || !strings.Contains(err.Error(), "at offset") {
			t.Errorf("from %d: got %v", start, err)
		}
	}
}
