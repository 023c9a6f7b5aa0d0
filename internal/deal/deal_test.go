package deal

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"testing"
	"testing/iotest"
)

func TestPiecesAreWholeLinesInOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		text := make([]byte, r.IntN(100))
		for i := range text {
			text[i] = "abcd\n"[r.IntN(5)]
		}
		failure := []error{io.EOF, io.ErrNoProgress}[r.IntN(2)]
		d, piece := New(io.NopCloser(iotest.HalfReader(io.MultiReader(bytes.NewReader(text), iotest.ErrReader(failure)))))
		turn := d.Turn()
		var got []byte
		var err error
		for ; piece != nil; piece = d.Next(make([]byte, 1+r.IntN(20))) {
			if piece.Offset != int64(len(got)) || len(got) > 0 && got[len(got)-1] != '\n' {
				t.Fatalf("in %q, a piece at %d follows %q", text, piece.Offset, got)
			}
			for err = nil; err == nil; {
				var n int
				room := make([]byte, 1+r.IntN(20))
				n, err = piece.Read(room)
				got = append(got, room[:n]...)
			}
			<-turn
		}
		if !bytes.Equal(got, text) || !errors.Is(err, failure) || d.Close() != nil {
			t.Fatalf("got %q, %v; want %q, %v", got, err, text, failure)
		}
	}
}

func BenchmarkDeal(b *testing.B) {
	text, buffer := bytes.Repeat([]byte("a line of text\n"), 1<<20), make([]byte, 1<<20)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		d, piece := New(io.NopCloser(bytes.NewReader(text)))
		for turn := d.Turn(); piece != nil; piece = d.Next(buffer) {
			_, _ = io.Copy(io.Discard, piece)
			<-turn
		}
	}
}
