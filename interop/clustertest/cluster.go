// Package clustertest holds the checks that every launcher must pass on its real
// engine. The engine's workers must run on this machine, as this user.
package clustertest

import (
	"embed"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/tuskless/interop/exectest"
)

//go:embed scripts
var scripts embed.FS

// A Cluster is a running engine with its storage. Call Prepare, then the checks,
// which may run in parallel.
type Cluster struct {
	// Flags send a job to the cluster, such as --on slurm.
	Flags []string
	// Root is a folder or URI, which need not exist, for the jobs' data.
	Root string
	// Env is added to the environment of jobs and of tuskless fs.
	Env []string

	bin string // has tuskless, join and regulars
	dir string // is where commands run, and has the scripts and the input
}

// Prepare builds the programs and puts the input under Root.
func (c *Cluster) Prepare(t *testing.T) {
	c.bin, c.dir = t.TempDir(), t.TempDir()
	build := exec.Command("go", "build", "-ldflags=-s", "-o", c.bin,
		"example.com/tuskless/cmd/tuskless", "example.com/tuskless/examples/join", "example.com/tuskless/interop/clustertest/regulars")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	exectest.Output(t, build)
	files, err := fs.Sub(scripts, "scripts")
	check(t, err)
	check(t, os.CopyFS(c.dir, files))
	writeInput(t, filepath.Join(c.dir, "in"))
	c.fs(t, "-mkdir", "-p", c.Root)
	c.fs(t, "-put", "in", c.Root+"/in")
}

// command takes a program's name, and its subcommand if it has any.
func (c *Cluster) command(name string, args ...string) *exec.Cmd {
	words := strings.Fields(name)
	cmd := exec.Command(filepath.Join(c.bin, words[0]), slices.Concat(words[1:], args)...)
	cmd.Dir = c.dir
	cmd.Env = append(cmd.Environ(), c.Env...)
	return cmd
}

func (c *Cluster) fs(t *testing.T, args ...string) string {
	t.Helper()
	return exectest.Output(t, c.command("tuskless fs", args...))
}

// place makes a folder under Root, so that all that one job leaves can be seen.
func (c *Cluster) place(t *testing.T, name string) string {
	c.fs(t, "-mkdir", "-p", c.Root+"/"+name)
	return c.Root + "/" + name
}

func (c *Cluster) wantNoWorkFolder(t *testing.T, place string) {
	t.Helper()
	if list := c.fs(t, "-ls", "-R", place); strings.Contains(list, ".tuskless-") || strings.Contains(list, "_temporary") {
		t.Errorf("a work folder is left:\n%s", list)
	}
}

// marks returns the files that scripts have left in dir.
func marks(t *testing.T, dir, pattern string) []string {
	names, err := fs.Glob(os.DirFS(dir), pattern)
	check(t, err)
	return names
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
