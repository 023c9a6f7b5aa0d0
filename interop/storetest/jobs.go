package storetest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// Jobs sorts text, bzip2 and SequenceFile input locally and in a new folder of
// the store, which the input spells as remote and the output as remoteURI.
// Hadoop must read the same bytes there. It gets the command, if there is one,
// while the first job's mappers are running.
func (s Store) Jobs(t *testing.T, remote, remoteURI, command string) {
	dir := t.TempDir()
	local := "file://" + dir
	job := func(input, output string, options ...string) []string {
		return append([]string{"streaming", "-input", input, "-output", output, "-reducer", "cat", "-numReduceTasks", "2"}, options...)
	}
	check(t, os.WriteFile(dir+"/text", Text(), 0o666))
	s.Tuskless(t, job(local+"/text", local+"/bzip2", "-mapper", "cat", "-jobconf", "mapreduce.output.fileoutputformat.compress=true",
		"-jobconf", "mapreduce.output.fileoutputformat.compress.codec=org.apache.hadoop.io.compress.BZip2Codec")...)
	s.Tuskless(t, job(local+"/text", local+"/sequence", "-mapper", "cat", "-outputformat", "SequenceFileOutputFormat")...)
	s.Tuskless(t, "fs", "-mkdir", "-p", remote)
	s.Tuskless(t, "fs", "-put", dir+"/text", dir+"/bzip2", dir+"/sequence", remote)

	for _, input := range [][2]string{{"text", "TextInputFormat"}, {"bzip2", "TextInputFormat"}, {"sequence", "SequenceFileAsTextInputFormat"}} {
		name, format := "/"+input[0], input[1]
		s.Tuskless(t, job(local+name, local+name+".out", "-mapper", "cat", "-inputformat", format)...)
		mapper := fmt.Sprintf(`sh -c "touch %s/started; until test -e %[1]s/go; do sleep 0.05; done; cat"`, dir)
		run := exec.CommandContext(t.Context(), s.Binary, job(remote+name, remoteURI+name+".out", "-mapper", mapper, "-inputformat", format)...)
		var log bytes.Buffer
		run.Stderr = &log
		check(t, run.Start())
		ended := make(chan error, 1)
		go func() { ended <- run.Wait() }()
		for !exists(dir+"/started") && len(ended) == 0 {
			time.Sleep(10 * time.Millisecond)
		}
		if command != "" {
			s.Do(t, command)
			command = ""
		}
		check(t, os.WriteFile(dir+"/go", nil, 0o666))
		if err := <-ended; err != nil {
			t.Fatalf("%s: %v\n%s", name, err, &log)
		}
		for _, part := range []string{"part-00000", "part-00001", "_SUCCESS"} {
			want, err := os.ReadFile(filepath.Join(dir, name+".out", part))
			check(t, err)
			s.WantFile(t, remoteURI+name+".out/"+part, want)
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
