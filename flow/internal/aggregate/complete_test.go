package aggregate

import (
	"fmt"
	"testing"
)

func TestDefaults(t *testing.T) {
	ints, err := Complete(Fields[int, int, int]{Merge: func(a, b int) int { return a + b }})
	if err != nil || ints.Of(3) != 3 || ints.Result(4) != 4 || !ints.Exact {
		t.Errorf("got %+v, %v", ints, err)
	}
	for _, declared := range []bool{false, true} {
		floats, err := Complete(Fields[float64, float64, float64]{Merge: func(a, _ float64) float64 { return a }, Exact: declared})
		if err != nil || floats.Exact != declared {
			t.Errorf("declared %v: got %+v, %v", declared, floats, err)
		}
	}
}

func TestMissingFunctions(t *testing.T) {
	const want = `the aggregate has no Merge
the aggregate needs Of, to make a bool of a string
the aggregate needs Result, to make a float64 of a bool`
	if _, err := Complete(Fields[string, bool, float64]{}); fmt.Sprint(err) != want {
		t.Errorf("got %v", err)
	}
}
