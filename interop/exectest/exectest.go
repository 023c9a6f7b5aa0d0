// Package exectest runs the commands of interop suites.
package exectest

import (
	"bytes"
	"os/exec"
	"testing"
)

// Output returns the standard output of a command, which must succeed.
func Output(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return string(stdout)
}
