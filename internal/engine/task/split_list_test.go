package task

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"example.com/tuskless/input"
	"example.com/tuskless/storage"
)

func TestSplitListGivesBackWhatItTook(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	piece := func() input.Split {
		return input.Split{
			File: storage.Info{
				Path: strings.Repeat("/in", random.IntN(100)) + fmt.Sprint(random.IntN(200)), Size: random.Int64(), Owner: "me",
				ModTime: time.Unix(random.Int64N(1<<40)-1<<39, random.Int64N(1e9)), ID: strings.Repeat("7", random.IntN(3)),
			},
			Start: random.Int64(), Length: random.Int64(), HeadSum: random.Uint32(), Memory: random.Int64N(2),
			Data: [][]byte{nil, []byte("data")}[random.IntN(2)],
		}
	}
	var list SplitList
	var want []Split
	for range 500 {
		split := Split{Split: piece(), Source: random.IntN(2)}
		for range random.IntN(3) {
			split.Rest = append(split.Rest, piece())
		}
		list, want = list.Append(split.Source, split.Split), append(want, split)
	}
	for i := range want {
		if got := list.At(i); !reflect.DeepEqual(got, want[i]) {
			t.Fatalf("split %d is %#v, want %#v", i, got, want[i])
		}
	}
}
