package storage

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
)

func newLocalWriter(t testing.TB, path string, start []byte) *localWriter {
	file, err := Local{}.Create(t.Context(), path)
	if err == nil {
		_, err = file.Write(start)
	}
	if err != nil {
		t.Fatal(err)
	}
	w := file.(*localWriter)
	if !w.CanPlace() {
		t.Skip("this file system takes no direct writes:", w.Close())
	}
	return w
}

func TestPlacesMayBeFilledInAnyOrder(t *testing.T) {
	want := make([]byte, directFrom+6<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(want)
	for _, end := range []int{0, 5000} { // which an ordinary write takes
		path, at := t.TempDir()+"/file", directFrom+100
		w := newLocalWriter(t, path, want[:at])
		var fills []func() error
		for _, size := range []int{1, 3995, 100_001, 5, 65536, 4096, 8191, 300_000} {
			fills = append(fills, w.Place(want[at:at+size]))
			at += size
		}
		fills = slices.Insert(fills, 0, w.Place(want[at:len(want)-end]))
		var err error
		for i := range fills {
			err = errors.Join(err, fills[len(fills)-1-i]())
		}
		if end > 0 {
			_, writeErr := w.Write(want[len(want)-end:])
			err = errors.Join(err, writeErr)
		}
		err = errors.Join(err, w.Close())
		if got, readErr := os.ReadFile(path); err != nil || readErr != nil || !bytes.Equal(got, want) {
			t.Errorf("the file has %d bytes, which differ from the %d written: %v, %v", len(got), len(want), err, readErr)
		}
	}
}

func BenchmarkDirectWriter(b *testing.B) {
	w := newLocalWriter(b, b.TempDir()+"/file", make([]byte, directFrom+1))
	defer w.Close()
	piece := make([]byte, 4<<20)
	b.SetBytes(int64(len(piece)))
	for b.Loop() {
		if err := w.Place(piece)(); err != nil {
			b.Fatal(err)
		}
	}
}
