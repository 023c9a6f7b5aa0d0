package shuffle

import (
	"fmt"
	"testing"
)

// storedRuns returns runs of interleaved keys in a store, and their records. Each value has its run's number.
func storedRuns(t *testing.T, l *Lane, store *Store, count, each int, tag string) (runs []*Run, all []record) {
	for run := range count {
		records := make([]record, each)
		for i := range records {
			records[i] = record{fmt.Appendf(nil, "%04d", (i*7+run)%1000), fmt.Appendf(nil, "%s%20d", tag, run)}
		}
		more, err := collect(l.Collect(hashed(1), store), records)
		check(t, err)
		runs, all = append(runs, more...), append(all, records...)
	}
	return runs, reference(hashed(1), all)[0]
}

func TestStoresShareAQuotaAndSpillBeyondIt(t *testing.T) {
	const memory = 1 << 20
	var d disk
	var quota Quota
	quota.Add(memory)
	l, first, second := d.lane(t, 4<<20), NewStore(&quota, d.create), NewStore(&quota, d.create)
	storedRuns(t, l, first, 1, 1000, "")
	if len(d.files) > 0 || quota.free.Load() == memory {
		t.Fatalf("a small run made %d files, and left %d bytes of the quota", len(d.files), quota.free.Load())
	}
	runs, want := storedRuns(t, l, second, 50, 1000, "")
	if len(d.files) != 1 || runs[0].reader != nil || runs[len(runs)-1].reader == nil {
		t.Fatalf("the first runs should be in memory, and the last in one file; there are %d files", len(d.files))
	}
	check(t, first.Close())
	checkRuns(t, l, runs, [][]record{want}) // they outlive another store
	if check(t, second.Close()); quota.free.Load() != memory || !d.files[0].closed {
		t.Errorf("after Close the quota is %d of %d, and the file's closed=%v", quota.free.Load(), memory, d.files[0].closed)
	}
}
