package task

import (
	"fmt"
	"sync"
	"testing"

	"example.com/tuskless/progress"
)

func TestTasksRunSideBySideUnlessThreadsWouldIdle(t *testing.T) {
	for _, c := range []struct {
		threads, tasks int
		largest        float64
		want           int
	}{
		{16, 1, 1, 16}, {16, 2, 1, 8}, {16, 16, 1.1, 1}, {16, 10, 1, 3}, {2, 3, 1, 2}, {16, 4, 3, 16}, {64, 16, 1.05, 4},
	} {
		if got := widthFor(c.threads, c.tasks, c.largest); got != c.want {
			t.Errorf("%+v: the width is %d", c, got)
		}
	}
}

func TestStripesAddUp(t *testing.T) {
	counters, name := make(stripedCounters, 4), progress.Name{Group: "user", Counter: "own"}
	var threads sync.WaitGroup
	for range 8 {
		threads.Go(func() {
			for range 1000 {
				_ = counters.add(name, 2)
			}
		})
	}
	threads.Wait()
	counters[3].counts = progress.Counters{name: counters[3].counts[name] + 1}
	if total, err := counters.total(); total[name] != 16_001 || err != nil {
		t.Errorf("the total is %v, %v", total, err)
	}
}

func BenchmarkStripedCounters(b *testing.B) {
	for _, stripes := range []int{1, 64} {
		b.Run(fmt.Sprint(stripes), func(b *testing.B) {
			counters := make(stripedCounters, stripes)
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					_ = counters.add(progress.BytesRead, 1)
				}
			})
		})
	}
}
