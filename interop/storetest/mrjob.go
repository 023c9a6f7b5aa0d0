package storetest

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"example.com/tuskless/interop/exectest"
)

// MRJob runs mrjob, from a Python environment, with its own files under
// scratch: first the tests in ../clients, whose input is local, and then a job
// whose input and output are under the URI data.
func (s Store) MRJob(t *testing.T, venv, scratch, data string) {
	python := func(args ...string) string {
		const script = `eval "$("$0" link "$TMPDIR/hadoop")"; PATH=$1/bin:$PATH; exec python3 -B "${@:2}"`
		command := exec.Command("bash", append([]string{"-ec", script, s.Binary, venv}, args...)...)
		command.Dir = "../clients"
		command.Env = append(command.Environ(), "TMPDIR="+t.TempDir(), "LOGNAME=alice", "CLIENTS_SCRATCH="+scratch, "JOB=WordsByCount")
		return exectest.Output(t, command)
	}
	python("-m", "unittest", "test_mrjob")

	s.Tuskless(t, "fs", "-mkdir", "-p", data+"/in")
	put := exec.Command(s.Binary, "fs", "-put", "-", data+"/in/a")
	put.Stdin = strings.NewReader("pear fig pear\nlime fig date\n")
	exectest.Output(t, put)
	printed := python("mr_jobs.py", "-r", "hadoop", "--no-conf", "--cmdenv", "JOB=WordsByCount",
		"--hadoop-tmp-dir", scratch, "--output-dir", data+"/out", "--cat-output", data+"/in")
	want := []string{"1\t[\"date\", \"lime\"]\n", "2\t[\"fig\", \"pear\"]\n"}
	if !slices.Equal(slices.Sorted(strings.Lines(printed)), want) {
		t.Errorf("mrjob printed %q, want %q", printed, want)
	}
	s.WantFile(t, data+"/out/part-*", []byte(printed))
}
