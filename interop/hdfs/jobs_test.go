//go:build interop

package hdfs

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/tuskless/storage"
)

// jobs sorts each kind of input on HDFS and locally. The cluster gets the
// command, if there is one, while the first job's mappers are running.
func (c *cluster) jobs(t *testing.T, command string) {
	dir := t.TempDir()
	local, remote := "file://"+dir, "jobs-"+command
	job := func(input, output string, options ...string) []string {
		return append([]string{"streaming", "-input", input, "-output", output, "-reducer", "cat", "-numReduceTasks", "2"}, options...)
	}
	check(t, os.WriteFile(dir+"/text", text(), 0o666))
	tuskless(t, job(local+"/text", local+"/bzip2", "-mapper", "cat", "-jobconf", "mapreduce.output.fileoutputformat.compress=true",
		"-jobconf", "mapreduce.output.fileoutputformat.compress.codec=org.apache.hadoop.io.compress.BZip2Codec")...)
	tuskless(t, job(local+"/text", local+"/sequence", "-mapper", "cat", "-outputformat", "SequenceFileOutputFormat")...)
	tuskless(t, "fs", "-put", dir, remote)

	for _, input := range [][2]string{{"text", "TextInputFormat"}, {"bzip2", "TextInputFormat"}, {"sequence", "SequenceFileAsTextInputFormat"}} {
		name, format := "/"+input[0], input[1]
		tuskless(t, job(local+name, local+name+".out", "-mapper", "cat", "-inputformat", format)...)
		mapper := fmt.Sprintf(`sh -c "touch %s/started; until test -e %[1]s/go; do sleep 0.05; done; cat"`, dir)
		run := exec.CommandContext(t.Context(), *binary, job(remote+name, "hdfs:///user/alice/"+remote+name+".out", "-mapper", mapper, "-inputformat", format)...)
		var log bytes.Buffer
		run.Stderr = &log
		check(t, run.Start())
		ended := make(chan error, 1)
		go func() { ended <- run.Wait() }()
		for !exists(dir+"/started") && len(ended) == 0 {
			time.Sleep(10 * time.Millisecond)
		}
		if command != "" {
			c.do(t, command)
			command = ""
		}
		check(t, os.WriteFile(dir+"/go", nil, 0o666))
		if err := <-ended; err != nil {
			t.Fatalf("%s: %v\n%s", name, err, &log)
		}
		for _, part := range []string{"part-00000", "part-00001", "_SUCCESS"} {
			want, err := os.ReadFile(filepath.Join(dir, name+".out", part))
			check(t, err)
			c.wantFile(t, remote+name+".out/"+part, want)
		}
	}
}

func (c *cluster) splits(t *testing.T) {
	for size, want := range map[string]int{"512k": 4, "1m": 2} {
		store, name := c.open(t, map[string]string{"dfs.blocksize": size}), c.path("blocks-"+size)
		check(t, storage.WriteFile(t.Context(), store, name, bytes.Repeat([]byte("a line.\n"), 2<<20/8)))
		if got := tuskless(t, "splits", name); strings.Count(got, name) != want {
			t.Errorf("want %d splits of %s:\n%s", want, size, got)
		}
	}
}

func (c *cluster) shippedFile(t *testing.T) {
	check(t, storage.WriteFile(t.Context(), c.open(t, nil), c.path("shipping/a"), []byte("key\tvalue\n")))
	tuskless(t, "streaming", "-files", c.path("shipping/a#shipped"), "-input", "shipping/a", "-output", "shipping/out",
		"-mapper", "cat - shipped", "-reducer", "cat", "-numReduceTasks", "1")
	c.wantFile(t, "shipping/out/part-00000", []byte("key\tvalue\nkey\tvalue\n"))
}
