// Package storetest holds the checks that HDFS and S3 must both pass, beside
// Hadoop's shell and mrjob. Its callers run in a folder next to this one.
package storetest

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"example.com/tuskless/interop/exectest"
)

// A Store is a running server, which the environment points to, and its two clients.
type Store struct {
	*Hadoop
	// Binary is the tuskless to test.
	Binary string
}

// Tuskless returns the output of a command, which must succeed.
func (s Store) Tuskless(t *testing.T, args ...string) string {
	t.Helper()
	return exectest.Output(t, exec.Command(s.Binary, args...))
}

// WantSameOutput gives each command to both shells. Their outputs must be
// equal once they have been through mask, if there is one.
func (s Store) WantSameOutput(t *testing.T, mask func(string) string, commands ...string) {
	t.Helper()
	for _, command := range commands {
		words := strings.Fields("fs " + command)
		got, want := s.Tuskless(t, words...), s.Do(t, words...)
		if got != want && (mask == nil || mask(got) != mask(want)) {
			t.Errorf("%s printed\n%s\nand Hadoop\n%s", command, got, want)
		}
	}
}

// Text is about 1 MiB of short lines.
func Text() (lines []byte) {
	random := rand.New(rand.NewPCG(1, 2))
	for len(lines) < 1<<20 {
		lines = fmt.Appendf(lines, "%x\t%x\n", random.Uint64(), random.Uint64())
	}
	return lines
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
