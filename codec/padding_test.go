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
