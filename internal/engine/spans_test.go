package engine

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/tuskless/internal/engine/task"
	"example.com/tuskless/internal/shuffle/ordered"
)

func TestEachKeyIsInTheSpanOfItsPartition(t *testing.T) {
	for _, cuts := range [][][]byte{nil, bytes.Split([]byte("b,d,f"), []byte(",")), bytes.Split([]byte(",,b"), []byte(",")), bytes.Split([]byte("b,b,c"), []byte(","))} {
		for key := range bytes.SplitSeq([]byte(",a,b,bb,c,d,f,z"), []byte(",")) {
			want := 0
			for want < len(cuts) && bytes.Compare(cuts[want], key) <= 0 {
				want++
			}
			var got []int
			for number, spans := range spansBetween(cuts, 4) {
				for _, span := range spans {
					if keys := span.Keys; bytes.Compare(keys.From, key) <= 0 && (keys.To == nil || bytes.Compare(key, keys.To) < 0) {
						got = append(got, number)
					}
				}
			}
			if !slices.Equal(got, []int{want}) {
				t.Errorf("with cuts %q, tasks %v read %q, want task %d", cuts, got, key, want)
			}
		}
	}
}

func TestSpansInOrderShareAllRecordsEvenly(t *testing.T) {
	random, decode := rand.New(rand.NewPCG(1, 2)), ordered.Decoder[int64]()
	for range 500 {
		outputs := make([]task.Output, random.IntN(5))
		for i := range outputs {
			records := random.Int64N([]int64{1, 5, 1000, 1 << 60}[random.IntN(4)])
			outputs[i] = task.Output{Records: records, Bytes: random.Int64N(5 * pieceSpan)}
		}
		total, _ := task.Totals(outputs)
		tasks, read, last := 1+random.IntN(20), make([]int64, len(outputs)), 0
		for number, spans := range spansInOrder(outputs, tasks, random.IntN(2) == 0) {
			var records int64
			for _, span := range spans {
				from, to := decode(span.Keys.From), decode(span.Keys.To)
				if span.Output < last || from != read[span.Output] {
					t.Fatalf("%v: task %d goes on at record %d of output %d", outputs, number, from, span.Output)
				}
				last, read[span.Output], records = span.Output, to, records+to-from
			}
			if extra := records - total/int64(tasks); extra != 0 && extra != 1 {
				t.Fatalf("task %d of %d reads %d of %d records", number, tasks, records, total)
			}
		}
		if !slices.EqualFunc(read, outputs, func(records int64, out task.Output) bool { return records == out.Records }) {
			t.Fatalf("%v records are read of %v", read, outputs)
		}
	}
}
