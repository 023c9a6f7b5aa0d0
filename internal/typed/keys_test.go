package typed

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"
)

func TestKeysLandInHadoopsPartFiles(t *testing.T) {
	vectors, err := os.ReadFile("testdata/hash_partitions.jsonl")
	if must(t, err); len(vectors) == 0 {
		t.Fatal("there are no vectors")
	}
	for line := range bytes.Lines(vectors) {
		var vector struct {
			Key                 []byte
			Reducers, Partition int
		}
		must(t, json.Unmarshal(line, &vector))
		if got := partition(vector.Key, vector.Reducers); got != vector.Partition {
			t.Errorf("%q goes to %d of %d, want %d", vector.Key, got, vector.Reducers, vector.Partition)
		}
	}
}

func partition(key []byte, reducers int) int {
	if find := new(Keys[[]byte]).partitioner(reducers, nil); find != nil {
		return find(key)
	}
	return 0
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
