package demux_test

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"example.com/tuskless/output/internal/demux"
	"example.com/tuskless/storage"
)

func TestDataComesBackByNameAndInOrder(t *testing.T) {
	// The least memory makes a run of each record, too many for one merge.
	for _, memory := range []int{1, 500, 20_000, 10 << 20} {
		random := rand.New(rand.NewPCG(1, uint64(memory)))
		s := demux.Buffer{Memory: memory, NewScratch: func() (storage.Scratch, error) { return storage.NewScratch(storage.Local{}, t.TempDir()) }}
		want, got := map[string]string{}, map[string]string{}
		for i := range 2000 {
			name := strings.Repeat("n", random.IntN(2)*random.IntN(100))
			data := strings.Repeat(fmt.Sprint(i, ";"), random.IntN(2))
			want[name] += data
			if err := s.Add([]byte(name), []byte(data)); err != nil {
				t.Fatal(err)
			}
		}
		var last string
		err := s.Drain(func(name, data []byte) error {
			if string(name) < last || len(data) > 0 && data[len(data)-1] != ';' {
				return fmt.Errorf("%q with %q follows %q", name, data, last)
			}
			last = string(name)
			got[last] += string(data)
			return nil
		})
		if err != nil || s.Close() != nil || !maps.Equal(got, want) {
			t.Errorf("memory %d: got %d names of %d, %v", memory, len(got), len(want), err)
		}
	}
}

// An unreadable scratch file fails every read.
type unreadable struct {
	storage.Scratch
	err error
}

func (u unreadable) ReadAt([]byte, int64) (int, error) { return 0, u.err }

func TestARunThatEndsEarlyIsAnError(t *testing.T) {
	dropped := fmt.Errorf("the connection was dropped: %w", io.EOF)
	for cause, want := range map[error]error{dropped: dropped, io.EOF: io.ErrUnexpectedEOF} {
		s := demux.Buffer{Memory: 1, NewScratch: func() (storage.Scratch, error) {
			scratch, err := storage.NewScratch(storage.Local{}, t.TempDir())
			return unreadable{scratch, cause}, err
		}}
		err := errors.Join(s.Add([]byte("name"), []byte("data")), s.Drain(func(_, _ []byte) error { return nil }), s.Close())
		if !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}
