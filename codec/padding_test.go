package codec_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"

	"example.com/tuskless/codec"
)

func TestZerosAfterTheLastStream(t *testing.T) {
	for _, c := range []codec.Codec{codec.Gzip{}, codec.Bzip2{}} {
		var stored bytes.Buffer
		w, _ := c.NewWriter(&stored)
		if _, err := io.WriteString(w, "text\n"); errors.Join(err, w.Close()) != nil {
			t.Fatal(err)
		}
		read := func(parts ...[]byte) ([]byte, error) {
			r, err := c.NewReader(bytes.NewReader(slices.Concat(parts...)))
			if err != nil {
				return nil, err
			}
			defer r.Close()
			return io.ReadAll(r)
		}
		for _, zeros := range []int{1, 512, 200_000} {
			if got, err := read(stored.Bytes(), make([]byte, zeros)); string(got) != "text\n" || err != nil {
				t.Errorf("%T with %d zeros: got %q, %v", c, zeros, got, err)
			}
			if _, err := read(stored.Bytes(), make([]byte, zeros), stored.Bytes()); err == nil {
				t.Errorf("%T: %d zeros between streams pass", c, zeros)
			}
		}
	}
}

func TestZerosAfterTheLastBlockAtAnyCut(t *testing.T) {
	text := []byte("one\ntwo\nthree\n")
	for c, file := range map[codec.Splittable][]byte{codec.Gzip{}: bgzfFile(t, text, 5), codec.Bzip2{}: compress(codec.Bzip2{}, text)} {
		for _, zeros := range []int{1, 3, 512, 200_000} {
			padded, end := slices.Concat(file, make([]byte, zeros)), int64(len(file))
			places := []int64{end, end + int64(zeros)/2}
			checkCuts(t, c, padded, text, places...)
			for _, cut := range places {
				if _, err := decodeCut(c, slices.Concat(padded, file), cut); err == nil {
					t.Errorf("%T: %d zeros between streams pass with a cut at %d", c, zeros, cut)
				}
			}
		}
	}
}
