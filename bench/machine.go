package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A machine runs the benchmark's commands.
type machine struct {
	ctx     context.Context
	cache   string // tools and inputs, kept between runs
	scratch string // our programs, outputs and spills; on the cache's disk
	settle  string // the command that comes before each timed one
}

func newMachine(ctx context.Context) (*machine, error) {
	home := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	cache := filepath.Join(home, "tuskless")
	if err := os.MkdirAll(filepath.Join(cache, "bench"), 0o777); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp(filepath.Join(cache, "bench"), "run-")
	return &machine{ctx: ctx, cache: cache, scratch: scratch}, err
}

func (m *machine) close() { _ = os.RemoveAll(m.scratch) }

func (m *machine) build(packages []string) error {
	bin := filepath.Join(m.scratch, "bin")
	if _, err := m.shell(`CGO_ENABLED=0 go build -o "$OUT/" `+strings.Join(packages, " "), "", bin); err != nil {
		return err
	}
	m.settle = "sync && warm"
	return prependPath(bin)
}

// install puts program on PATH, from a conda-forge package if it is not there.
func (m *machine) install(program, condaPackage string) error {
	if _, err := exec.LookPath(program); err == nil {
		return nil
	}
	prefix := filepath.Join(m.cache, program)
	binary := filepath.Join(prefix, "bin", program)
	if _, err := os.Stat(binary); err != nil {
		log.Printf("installing %s", condaPackage)
		if _, err := m.shell(`micromamba create --yes --quiet --prefix "$OUT" --channel conda-forge `+condaPackage, "", prefix); err != nil {
			return fmt.Errorf("%s is not on PATH, and cannot be installed: %w", program, err)
		}
	}
	return os.Symlink(binary, filepath.Join(m.scratch, "bin", program))
}

func prependPath(folder string) error {
	return os.Setenv("PATH", folder+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// A usage is what a command took.
type usage struct {
	// peak is the resident bytes of its largest process. Linux starts that count
	// at this program's own peak, so nothing here may hold much memory.
	peak int64
	cpu  time.Duration
}

func (m *machine) shell(command, in, out string) (usage, error) {
	cmd := exec.CommandContext(m.ctx, "bash", "-o", "pipefail", "-c", command)
	cmd.Env = append(os.Environ(), "LC_ALL=C", "TMPDIR="+m.scratch, "IN="+in, "OUT="+out)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	if output, err := cmd.CombinedOutput(); err != nil {
		return usage{}, fmt.Errorf("%s: %w\n%s", command, err, bytes.TrimSpace(output))
	}
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return usage{peak, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}, nil
}

// stolenTime returns how long a virtual machine's CPUs have waited for its host.
// Only Linux tells.
func stolenTime() time.Duration {
	const steal, tick = 8, 10 * time.Millisecond
	stat, _ := os.ReadFile("/proc/stat")
	fields := strings.Fields(string(stat))
	if len(fields) <= steal {
		return 0
	}
	ticks, _ := strconv.Atoi(fields[steal])
	return time.Duration(ticks) * tick
}
