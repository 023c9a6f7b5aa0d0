package codec_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"testing"

	"example.com/tuskless/codec"
)

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func compress(c codec.Codec, text []byte) []byte {
	var out bytes.Buffer
	w, err := c.NewWriter(&out)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := w.Write(text); errors.Join(err, w.Close()) != nil {
		log.Fatal("cannot compress")
	}
	return out.Bytes()
}

func decompress(c codec.Codec, data io.Reader) ([]byte, error) {
	r, err := c.NewReader(data)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(r)
	return text, errors.Join(err, r.Close())
}

func ExampleSet_Detect() {
	data := compress(codec.Gzip{}, []byte("some text\n"))
	found, err := codec.Set{}.Detect("no-suffix", data)
	if err != nil {
		log.Fatal(err)
	}
	reader, err := found.NewReader(bytes.NewReader(data))
	if err != nil {
		log.Fatal(err)
	}
	defer reader.Close()
	text, err := io.ReadAll(reader)
	fmt.Printf("%s %q %v\n", found.Info().Name, text, err)
	// Output: gzip "some text\n" <nil>
}

type unsigned struct{ codec.Gzip }

func (unsigned) Info() codec.Info { return codec.Info{Name: "own", Suffix: ".own"} }

func TestChoosingACodec(t *testing.T) {
	set := codec.Set{unsigned{}}
	for _, c := range []struct {
		path, head string
		want       codec.Codec
		fails      bool
	}{
		{"a.txt", "text", nil, false}, {"a.OWN", "text", unsigned{}, false}, {"a.own", "\x1f\x8b\x08", codec.Gzip{}, false},
		{"a.Gz", "text", nil, true}, {"a.gz", "", nil, false}, {"a.deflate", "", nil, false},
	} {
		if got, err := set.Detect(c.path, []byte(c.head)); got != c.want || (err != nil) != c.fails {
			t.Errorf("%s: got %v, %v", c.path, got, err)
		}
	}
	for name, want := range map[string]codec.Codec{
		"GZIP": codec.Gzip{}, "GzipCodec": codec.Gzip{}, "org.apache.hadoop.io.compress.GzipCodec": codec.Gzip{}, "own": unsigned{}, "lzo": nil,
	} {
		if got, err := set.ByName(name); got != want || (err != nil) != (want == nil) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}
