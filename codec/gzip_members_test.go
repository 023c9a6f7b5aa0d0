package codec_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"maps"
	"testing"

	"example.com/tuskless/codec"
)

func TestGzipMembers(t *testing.T) {
	const base = 100
	var file bytes.Buffer
	want := map[int64]string{}
	for _, text := range []string{"one", "", "two", "three"} {
		if text != "" {
			want[base+int64(file.Len())] = text
		}
		w := gzip.NewWriter(&file)
		_, _ = io.WriteString(w, text)
		_ = w.Close()
	}
	var members codec.GzipMembers
	defer func() { _ = members.Close() }()
	read := func(data []byte) (got map[int64]string, err error) {
		members.Reset(bytes.NewReader(data), base)
		got = map[int64]string{}
		for buffer := make([]byte, 4); err == nil; {
			var n int
			n, err = members.Read(buffer)
			got[members.Offset()] += string(buffer[:n])
		}
		return got, err
	}
	_, err := read(file.Bytes()[:file.Len()-1])
	if _, ok := errors.AsType[*codec.Error](err); !ok {
		t.Errorf("a file that is cut short gave %v", err)
	}
	if got, err := read(file.Bytes()); err != io.EOF || !maps.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
}
