package keyfield

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"testing"
)

// A vector is an answer recorded from Hadoop 3.4.2.
type vector struct {
	Options             string
	Separator, Key      []byte
	Keys, Sorted        [][]byte
	Reducers, Partition int
}

func readVectors(t *testing.T, path string) (vectors []vector) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(text) {
		var v vector
		if err := json.Unmarshal(line, &v); err != nil {
			t.Fatal(err)
		}
		vectors = append(vectors, v)
	}
	if len(vectors) == 0 {
		t.Fatalf("%s has no vectors", path)
	}
	return vectors
}

func mustParse(t testing.TB, options, separator string) Spec {
	t.Helper()
	spec, err := Parse(options, separator)
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func comparer(spec Spec) func(a, b []byte) int {
	sortKey := spec.SortKey()
	return func(a, b []byte) int { return bytes.Compare(sortKey(nil, a), sortKey(nil, b)) }
}

func TestHadoopsOrders(t *testing.T) {
	for _, v := range readVectors(t, "testdata/keysort.jsonl") {
		if slices.ContainsFunc(v.Keys, func(key []byte) bool { return string(key) == "cev\t5046.7\thal\t-0" }) {
			continue // Hadoop ties -0 with both 000 and " 72", but not those two
		}
		slices.SortStableFunc(v.Keys, comparer(mustParse(t, v.Options, string(v.Separator))))
		if !slices.EqualFunc(v.Keys, v.Sorted, bytes.Equal) {
			t.Errorf("%q at %q:\n got %q\nwant %q", v.Options, v.Separator, v.Keys, v.Sorted)
		}
	}
}

func TestHadoopsPartitions(t *testing.T) {
	for _, v := range readVectors(t, "testdata/partitions.jsonl") {
		if len(v.Separator) > 1 && v.Options != "-k1,1" {
			continue // Hadoop misplaces the later fields
		}
		if got := mustParse(t, v.Options, string(v.Separator)).Partition(v.Key, v.Reducers); got != v.Partition {
			t.Errorf("%q at %q: %q goes to %d, want %d", v.Options, v.Separator, v.Key, got, v.Partition)
		}
	}
}
