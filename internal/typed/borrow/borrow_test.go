package borrow

import (
	"bytes"
	"testing"

	"example.com/tuskless/input"
)

func TestADecodedValueExpiresWithTheNext(t *testing.T) {
	decode, encoded := Decoder(func(b []byte) []byte { return b }), []byte("first")
	first := decode(encoded)
	if string(first) != "first" {
		t.Fatalf("it decoded %q", first)
	}
	if second := decode([]byte("second")); bytes.Count(first, []byte{expired}) != len(first) || string(second) != "second" || string(encoded) != "first" {
		t.Errorf("the values are %q and %q, and the first one's source is %q", first, second, encoded)
	}
}

type nested struct {
	Text string
	Pair [2][]byte
}

// A repeater makes each record of whatever data holds.
type repeater struct {
	input.Reader[[]byte, nested]
	data []byte
}

func (r repeater) Next() ([]byte, nested, error) {
	return r.data, nested{"text", [2][]byte{r.data, r.data}}, nil
}

func TestAllOfARecordExpiresWithTheNext(t *testing.T) {
	for _, size := range []int{1, arenaSize / 2, 2 * arenaSize} {
		data := make([]byte, size)
		reader := Reader[[]byte, nested](repeater{data: data})
		var earlier [][]byte
		for i := range byte(5) {
			copy(data, bytes.Repeat([]byte{i}, size))
			key, value, _ := reader.Next()
			current := [][]byte{key, value.Pair[0], value.Pair[1]}
			for _, got := range current {
				if !bytes.Equal(got, data) || value.Text != "text" {
					t.Fatalf("size %d: record %d is damaged while it is current", size, i)
				}
			}
			for _, got := range earlier {
				if bytes.IndexByte(got, i-1) >= 0 {
					t.Fatalf("size %d: the record before %d can still be read", size, i)
				}
			}
			earlier = current
		}
	}
}
