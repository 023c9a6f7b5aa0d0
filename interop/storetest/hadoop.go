package storetest

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"
)

// Hadoop is a running ../hadoop/console. It takes one command at a time.
type Hadoop struct {
	// Folder has the process's files.
	Folder string

	commands io.Writer
	replies  *bufio.Reader
}

// StartHadoop runs a Java source file under ../hadoop until the test ends.
func StartHadoop(t *testing.T, source string, options ...string) *Hadoop {
	folder := t.TempDir()
	java := exec.Command("../hadoop/console", append([]string{"../hadoop/" + source, folder}, options...)...)
	var log bytes.Buffer
	java.Stderr = &log
	commands, err := java.StdinPipe()
	check(t, err)
	replies, err := java.StdoutPipe()
	check(t, err)
	check(t, java.Start())
	t.Cleanup(func() {
		commands.Close()
		if err := java.Wait(); err != nil || t.Failed() {
			t.Errorf("Hadoop ended with %v:\n%s", err, &log)
		}
	})
	h := &Hadoop{folder, commands, bufio.NewReader(replies)}
	h.reply(t, "the start")
	return h
}

// Do returns the output of a command, which must succeed.
func (h *Hadoop) Do(t *testing.T, words ...string) string {
	t.Helper()
	command := strings.Join(words, "\t")
	_, err := fmt.Fprintln(h.commands, command)
	check(t, err)
	return h.reply(t, command)
}

func (h *Hadoop) reply(t *testing.T, command string) string {
	t.Helper()
	output, err := h.replies.ReadString(0)
	check(t, err)
	if status, _ := h.replies.ReadString('\n'); status != "0\n" {
		t.Fatalf("%s: Hadoop's exit status is %s", command, status)
	}
	return strings.TrimSuffix(output, "\x00")
}

// WantFile checks what Hadoop's shell reads. The bytes must have no NUL.
func (h *Hadoop) WantFile(t *testing.T, path string, want []byte) {
	t.Helper()
	if got := h.Do(t, "fs", "-cat", path); got != string(want) {
		t.Errorf("%s has %d bytes that are not the %d written", path, len(got), len(want))
	}
}
