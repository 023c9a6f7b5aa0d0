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
