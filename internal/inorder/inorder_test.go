package inorder_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/tuskless/internal/inorder"
	"example.com/tuskless/storage"
)

func TestWriteIsSequential(t *testing.T) {
	const pieces, lines = 40, 50
	for _, firstBad := range []int{0, 17, pieces} {
		var want strings.Builder
		for i := range min(firstBad+1, pieces) * lines {
			fmt.Fprintln(&want, i)
		}
		for _, ahead := range []int{1, 100, 1 << 20} {
			var got strings.Builder
			err := inorder.Write(t.Context(), &got, pieces, 5, ahead, func(_ context.Context, i, _ int, out *inorder.Buffer) error {
				for line := range lines {
					if out.Bytes = fmt.Appendln(out.Bytes, i*lines+line); out.Full() {
						if err := out.Flush(); err != nil {
							return err
						}
					}
					if len(out.Bytes) >= ahead {
						t.Errorf("piece %d holds %d bytes of %d", i, len(out.Bytes), ahead)
					}
				}
				if i >= firstBad {
					return fmt.Errorf("piece %d", i)
				}
				return nil
			})
			wantErr := fmt.Sprint("piece ", firstBad)
			if firstBad == pieces {
				wantErr = "<nil>"
			}
			if fmt.Sprint(err) != wantErr || got.String() != want.String() {
				t.Errorf("%d ahead: got %v and %d bytes, want %s and %d", ahead, err, got.Len(), wantErr, want.Len())
			}
		}
	}
}

// A placedFile fills its places late, and in any order.
type placedFile struct {
	data         []byte
	size, placed int
}

func (f *placedFile) Write(p []byte) (int, error) {
	f.size += copy(f.data[f.size:], p)
	return len(p), nil
}

func (f *placedFile) CanPlace() bool { return f.size > 10 }

func (f *placedFile) Place(p []byte) func() error {
	place, delay := f.data[f.size:], time.Duration(f.placed*f.placed%11)*time.Second
	f.size, f.placed = f.size+len(p), f.placed+1
	return func() error {
		time.Sleep(delay)
		copy(place, p)
		clear(p[:len(p)+1])
		return nil
	}
}

func TestPiecesKeepTheirBuffersUntilTheyAreFilledIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var want []byte
		for i := range 100 {
			want = fmt.Appendln(want, i)
		}
		file := placedFile{data: make([]byte, len(want))}
		err := inorder.Write(t.Context(), &file, 100, 2, 4<<20, func(_ context.Context, i, _ int, out *inorder.Buffer) error {
			out.Bytes = fmt.Appendln(out.Bytes, i)
			return nil
		})
		if err != nil || string(file.data) != string(want) || file.placed != 94 {
			t.Errorf("%d pieces were placed, and made %q, %v", file.placed, file.data, err)
		}
	})
}

func TestAFullPieceGoesOnInAScratchFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got strings.Builder
		began := time.Now()
		err := inorder.Write(t.Context(), &got, 3, 3, 4, func(_ context.Context, i, _ int, out *inorder.Buffer) error {
			out.NewScratch = func() (storage.Scratch, error) { return storage.NewScratch(storage.NewMemory(), "/") }
			for n := range 5 {
				time.Sleep(time.Second)
				if out.Bytes = fmt.Append(out.Bytes, i*10+n, " "); out.Full() {
					if err := out.Flush(); err != nil {
						return err
					}
				}
			}
			return nil
		})
		if err != nil || got.String() != "0 1 2 3 4 10 11 12 13 14 20 21 22 23 24 " || time.Since(began) != 5*time.Second {
			t.Errorf("got %q after %v, %v", got.String(), time.Since(began), err)
		}
	})
}

type watchedScratch struct {
	storage.Scratch
	closed bool
}

func (s *watchedScratch) Close() error {
	s.closed = true
	return s.Scratch.Close()
}

func TestAnUnfinishedPieceClosesItsScratchFile(t *testing.T) {
	var file watchedScratch
	out := inorder.NewBuffer(&strings.Builder{}, 4)
	out.NewScratch = func() (_ storage.Scratch, err error) {
		file.Scratch, err = storage.NewScratch(storage.NewMemory(), "/")
		return &file, err
	}
	out.Follow(t.Context(), make(chan struct{}))
	out.Bytes = append(out.Bytes, "too long"...)
	err := out.Flush()
	if out.Release(); err != nil || !file.closed {
		t.Errorf("closed: %v, error: %v", file.closed, err)
	}
}

var errFull = errors.New("full")

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) {
	time.Sleep(time.Second) // until the other piece waits
	return 0, errFull
}

func TestAWaitingPieceLearnsWhyAWriteFailed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var told error
		err := inorder.Write(t.Context(), fullDisk{}, 2, 2, 10, func(_ context.Context, i, _ int, out *inorder.Buffer) error {
			if out.Bytes = append(out.Bytes, make([]byte, 1+10*i)...); out.Full() {
				told = out.Flush()
			}
			return nil
		})
		if !errors.Is(err, errFull) || !errors.Is(told, errFull) {
			t.Errorf("Write returned %v, and Flush %v", err, told)
		}
	})
}
