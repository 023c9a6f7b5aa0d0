package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// A machine runs the benchmark's commands.
type machine struct {
	ctx     context.Context
	cache   string          // tools, inputs and results, kept between runs
	scratch string          // our programs, outputs and spills; on the cache's disk
	settle  string          // the command that comes before each timed one
	done    map[string]bool // the commands that setUp has run
}

func cacheFolder() string {
	home := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	return filepath.Join(home, "tuskless", "bench")
}

func newMachine(ctx context.Context) (*machine, error) {
	cache := cacheFolder()
	if err := os.MkdirAll(cache, 0o777); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp(cache, "run-")
	return &machine{ctx: ctx, cache: cache, scratch: scratch, done: map[string]bool{}}, err
}

func (m *machine) close() { _ = os.RemoveAll(m.scratch) }

func (m *machine) build(packages []string) error {
	_, err := m.shell(`CGO_ENABLED=0 go build -o "$BIN/" `+strings.Join(packages, " "), "", "")
	return err
}

// setUp runs a command, unless it is empty or has run before.
func (m *machine) setUp(command string) error {
	if command == "" || m.done[command] {
		return nil
	}
	_, err := m.shell(command, "", "")
	m.done[command] = err == nil
	return err
}

// version returns the first version number that a command prints.
func (m *machine) version(command string) (string, error) {
	printed, err := m.command(command, "", "").CombinedOutput()
	if number := versionNumber.Find(printed); number != nil {
		return string(number), nil
	}
	return "", errors.Join(fmt.Errorf("%s printed no version: %s", command, printed), err)
}

var versionNumber = regexp.MustCompile(`\d+(\.\d+)+`)

// A usage is what a command took.
type usage struct {
	// peak is the resident bytes of its largest process. Linux starts that count
	// at this program's own peak, so nothing here may hold much memory.
	peak int64
	cpu  time.Duration
}

func (m *machine) command(command, in, out string) *exec.Cmd {
	bin := filepath.Join(m.scratch, "bin")
	cmd := exec.CommandContext(m.ctx, "bash", "-o", "pipefail", "-c", command)
	cmd.Env = append(os.Environ(), "LC_ALL=C", "TMPDIR="+m.scratch, "CACHE="+m.cache, "IN="+in, "OUT="+out,
		"BIN="+bin, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	return cmd
}

func (m *machine) shell(command, in, out string) (usage, error) {
	cmd := m.command(command, in, out)
	if output, err := cmd.CombinedOutput(); err != nil {
		return usage{}, fmt.Errorf("%s: %w\n%s", command, err, bytes.TrimSpace(output))
	}
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return usage{peak, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}, nil
}
