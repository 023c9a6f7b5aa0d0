//go:build interop

package hdfs

import (
	"bytes"
	"strings"
	"testing"

	"example.com/tuskless/storage"
)

func (c *cluster) jobs(t *testing.T, command string) {
	c.Jobs(t, "jobs-"+command, "hdfs:///user/alice/jobs-"+command, command)
}

func (c *cluster) splits(t *testing.T) {
	for size, want := range map[string]int{"512k": 4, "1m": 2} {
		store, name := c.open(t, map[string]string{"dfs.blocksize": size}), c.path("blocks-"+size)
		check(t, storage.WriteFile(t.Context(), store, name, bytes.Repeat([]byte("a line.\n"), 2<<20/8)))
		if got := c.Tuskless(t, "splits", name); strings.Count(got, name) != want {
			t.Errorf("want %d splits of %s:\n%s", want, size, got)
		}
	}
}

func (c *cluster) shippedFile(t *testing.T) {
	check(t, storage.WriteFile(t.Context(), c.open(t, nil), c.path("shipping/a"), []byte("key\tvalue\n")))
	c.Tuskless(t, "streaming", "-files", c.path("shipping/a#shipped"), "-input", "shipping/a", "-output", "shipping/out",
		"-mapper", "cat - shipped", "-reducer", "cat", "-numReduceTasks", "1")
	c.wantFile(t, "shipping/out/part-00000", []byte("key\tvalue\nkey\tvalue\n"))
}

func (c *cluster) cache(t *testing.T) { c.Cache(t, "hdfs:///user/alice/cached") }
