package ordered

import (
	"math/big"
	"reflect"
	"runtime"
	"strings"
	"testing"
)

func TestCopiesShareNothing(t *testing.T) {
	type record struct {
		Bytes   []byte
		Numbers []int32
		Words   []string
		Count   *int
		Big     *big.Int
		Lists   map[string][]node
	}
	fresh := func() record {
		return record{[]byte("a"), []int32{1}, []string{"w"}, new(2), big.NewInt(3), map[string][]node{"k": {4}}}
	}
	clone, original := Cloner[record](), fresh()
	before, changed, after := clone(original), clone(original), clone(original)
	for _, r := range []record{changed, original} {
		_, _, _, _ = append(r.Bytes, 9), append(r.Numbers, 9), append(r.Words, "x"), append(r.Lists["k"], 9)
		r.Bytes[0], r.Numbers[0], r.Words[0], *r.Count, r.Lists["k"][0], r.Lists["new"] = 9, 9, "x", 9, 9, nil
		r.Big.Lsh(r.Big, 70)
	}
	if !reflect.DeepEqual(before, fresh()) || !reflect.DeepEqual(after, fresh()) {
		t.Errorf("the neighbours became %v and %v", before, after)
	}
}

func TestKeptValuePinsLittle(t *testing.T) {
	type page struct {
		Body  string
		Links []string
	}
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	long := strings.Repeat("x", 2000)
	for _, value := range []page{{long, []string{"a"}}, {"a", []string{long}}} {
		var kept [50][]string
		clone, before := Cloner[page](), heap()
		for i := range 200 * len(kept) {
			kept[i/200] = clone(value).Links
		}
		if each := (heap() - before) / len(kept); each > 4*chunkSize {
			t.Errorf("each kept slice pins %d bytes", each)
		}
		runtime.KeepAlive(&kept)
	}
}
