package flow_test

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/flow"
)

func TestKeepTogetherCutsOnlyBetweenPrefixes(t *testing.T) {
	const groups, each = 40, 3000
	fsys := memoryWith(t, "/in", "")
	_, err := runOnLines(t, tuskless.Options{Storage: fsys, Threads: 3}, func(p *flow.Pipeline, _ *flow.Dataset[string]) error {
		pairs := numbers(p, groups*each, func(i int) flow.Pair[[]byte, int] { return flow.KV(fmt.Appendf(nil, "%02d %30d", i%groups, i), i) })
		together := flow.KeepTogether(pairs, func(key []byte) []byte { return key[:2] })
		sizes := flow.Process(together, func(_ *tuskless.Task, pairs iter.Seq[flow.Pair[[]byte, int]], emit func(int)) error {
			count := 0
			for range pairs {
				count++
			}
			emit(count)
			return nil
		})
		collected, err := flow.Collect(sizes) // in tasks, and then in the pieces of one part file
		must(t, err)
		must(t, flow.WriteText(flow.From(p, collected...), "/out/collected"))
		return flow.WriteText(sizes, "/out/written")
	})
	must(t, err)
	for _, folder := range []string{"/out/collected", "/out/written"} {
		sizes := strings.Fields(strings.Join(texts(t, fsys, folder, "part-"), ""))
		for _, size := range sizes {
			if n, _ := strconv.Atoi(size); len(sizes) < 2 || n%each != 0 {
				t.Fatalf("%s: the calls got %v records, and each prefix has %d", folder, sizes, each)
			}
		}
	}
}
