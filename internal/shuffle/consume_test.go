package shuffle

import (
	"fmt"
	"os"
	"testing"
)

// BenchmarkConsumer fills memory that stands for the page cache, range by range.
func BenchmarkConsumer(b *testing.B) {
	keys := benchKeys("random", 2_000_000)
	for _, frees := range []bool{false, true} {
		b.Run(fmt.Sprint("frees=", frees), func(b *testing.B) {
			for range loop(b, keys) {
				l := fileLane(b, 4<<30)
				runs := collectKeys(b, l.begin(hashed(1)), keys)
				ranges, err := l.Ranges(runs, 0, 4<<20, 4<<20)
				check(b, err)
				file, err := mapMemory(len(ranges) * 4 << 20)
				check(b, err)
				consumer := NewConsumer(runs, 0)
				for i, r := range ranges {
					if frees {
						consumer.FreeBelow(r.From)
					}
					for at := 0; at < 4<<20; at += os.Getpagesize() {
						file[i*4<<20+at] = 1
					}
				}
				check(b, unmapMemory(file))
			}
		})
	}
}
