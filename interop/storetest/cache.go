package storetest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Cache runs a job with reducers and one without on input in a new folder of the
// store, which also holds their cache and outputs, as files are added and removed.
func (s Store) Cache(t *testing.T, folder string) {
	dir, empty := t.TempDir(), t.TempDir() // a change in the current directory would undo the reuse
	// So would one in a folder of code that the caller's environment names.
	environment := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"PYTHONPATH", "NODE_PATH", "CLASSPATH", "LD_LIBRARY_PATH"}, name)
	})
	put := func(name string) {
		check(t, os.WriteFile(dir+"/"+name, []byte(name+"\t1\n"), 0o666))
		s.Tuskless(t, "fs", "-put", dir+"/"+name, folder+"/in")
	}
	run := func(reused int, lines ...string) {
		t.Helper()
		for reducer, parts := range map[string][]string{"cat": {strings.Join(lines, "")}, "NONE": lines} {
			output := folder + "/out-" + reducer
			var log bytes.Buffer
			job := exec.CommandContext(t.Context(), s.Binary, "streaming", "--overwrite", "--cache", folder+"/cache",
				"-input", folder+"/in", "-output", output, "-mapper", "cat", "-reducer", reducer)
			job.Dir, job.Env, job.Stderr = empty, environment, &log
			if err := job.Run(); err != nil || reused > 0 && !strings.Contains(log.String(), fmt.Sprintln("Tasks reused =", reused)) {
				t.Errorf("-reducer %s: want %d tasks reused; the error is %v:\n%s", reducer, reused, err, &log)
			}
			for i, part := range parts {
				s.WantFile(t, fmt.Sprintf("%s/part-%05d", output, i), []byte(part))
			}
		}
		if list := s.Tuskless(t, "fs", "-ls", "-R", folder+"/cache"); strings.Count(list, ".done") != 2*len(lines) {
			t.Errorf("want %d entries for each job:\n%s", len(lines), list)
		}
	}
	s.Tuskless(t, "fs", "-mkdir", "-p", folder+"/in")
	put("a")
	put("c")
	run(0, "a\t1\n", "c\t1\n")
	put("b")
	run(2, "a\t1\n", "b\t1\n", "c\t1\n")
	s.Tuskless(t, "fs", "-rm", folder+"/in/a")
	run(2, "b\t1\n", "c\t1\n")
}
