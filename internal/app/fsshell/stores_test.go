package fsshell

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"

	"example.com/tuskless/internal/testkit/remotetest"
	"example.com/tuskless/storage"
)

func TestAcrossStores(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("HADOOP_USER_NAME", "ann")
	here, err := os.Getwd()
	cluster := remotetest.New("mem://nn")
	if err := errors.Join(err, storage.WriteFile(t.Context(), storage.Local{}, "d/f", []byte("text")),
		cluster.Mkdir(t.Context(), "/home", 0o777)); err != nil {
		t.Fatal(err)
	}
	remotetest.Register("mem", trashStore{cluster})
	remotetest.Register("s3a", remotetest.New("s3a://b"))
	stores := storage.NewMux(map[string]string{"fs.defaultFS": "mem://nn"})
	for _, step := range [][2]string{
		{"-put d", ""},
		{"-ls -C d/* /home/d/* mem://nn/h*/d/f", "d/f\n/home/d/f\nmem://nn/home/d/f\n"},
		{"-cp d s3a://b/", ""},
		{"-ls -R s3a://b/", "drwxrwxrwx   - ann ann          0 DATE s3a://b/d\n-rw-rw-rw-   1 ann ann          4 DATE s3a://b/d/f\n"},
		{"-cp s3a://b/d file://HERE/e", ""},
		{"-get d g", ""},
		{"-getmerge s3a://b/d merged", ""},
		{"-cat file:HERE/[eg]/f file:HERE/merged", "texttexttext"},
		{"-appendToFile merged d/f", ""},
		{"-cat d/*", "texttext"},
		{"-touchz d/.f._APPENDING_", ""},
		{"-appendToFile merged d/f", "appendToFile: `d/f': Another append is under way; if it was killed, remove mem://nn/home/d/.f._APPENDING_\n"},
		{"-appendToFile merged s3a://b/d/f", "appendToFile: `s3a://b/d/f': An object cannot be appended to\n"},
		{"-mkdir -p .Trash/Current", ""},
		{"-expunge", ""},
		{"-stat %F .Trash/[0-9]* .Trash/C*", "stat: `.Trash/C*': No such file or directory\ndirectory\n"},
		{"-expunge -immediate", ""},
		{"-ls .Trash", "ls: `.Trash': No such file or directory\n"},
		{"-cat HERE/merged", "cat: `HERE/merged': No such file or directory\n"},
		{"-mv d s3a://b/e", "mv: `d': Does not match target filesystem\n"},
		{"-rm -r d s3a://b/d", "Moved: 'mem://nn/home/d' to trash at: mem://nn/home/d.trashed\nDeleted s3a://b/d\n"},
		{"-rm -r -skipTrash d.trashed", "Deleted d.trashed\n"},
		{"-ls s3a://key:hunter2@b/", "ls: `s3a://…@b/': A user or a key may not stand in a URI\n"},
	} {
		var said strings.Builder
		Shell{FS: stores, Stdout: &said, Stderr: &said}.Run(t.Context(), strings.Fields(strings.ReplaceAll(step[0], "HERE", here)))
		got := regexp.MustCompile(`\d+-\d+-\d+ \d+:\d+`).ReplaceAllString(strings.ReplaceAll(said.String(), here, "HERE"), "DATE")
		if got != step[1] {
			t.Errorf("%s says %q, want %q", step[0], got, step[1])
		}
	}
}

func TestOrderOfListings(t *testing.T) {
	store := remotetest.New("s3://b")
	for name, text := range map[string]string{"a/f": "", "a.b/f": "", "c": "long", "d": ""} {
		if err := storage.WriteFile(t.Context(), store, "s3://b/"+name, []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	for command, want := range map[string]string{
		"-ls -C":       "a a.b c d",
		"-ls -C -r":    "d c a.b a",
		"-ls -C -S -r": "a a.b d c",
		"-ls -C -R":    "c d a.b a.b/f a a/f",
		"-ls -C -R -S": "a a/f a.b a.b/f c d",
		"-du":          "4 4 c 0 0 d 0 0 a.b 0 0 a",
	} {
		var said strings.Builder
		Shell{FS: store, Stdout: &said, Stderr: &said}.Run(t.Context(), strings.Fields(command+" s3://b/"))
		if got := strings.Join(strings.Fields(strings.ReplaceAll(said.String(), "s3://b/", "")), " "); got != want {
			t.Errorf("%s says %q, want %q", command, got, want)
		}
	}
}

// A bucket makes a file when it is closed, unless its context has ended, and cannot rename.
type bucket struct{ storage.FS }

type upload struct {
	bytes.Buffer
	complete func([]byte) error
}

func (u *upload) Close() error { return u.complete(u.Bytes()) }

func (bucket) Rename(context.Context, string, string) error { return errors.ErrUnsupported }

func (b bucket) Create(ctx context.Context, path string) (io.WriteCloser, error) {
	return &upload{complete: func(data []byte) error {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return storage.WriteFile(ctx, b.FS, path, data)
	}}, nil
}

func TestObjectIsWholeOrAbsent(t *testing.T) {
	store := bucket{remotetest.New("s3://b")}
	for name, stdin := range map[string]io.Reader{
		"whole": strings.NewReader("text"), "half": io.MultiReader(strings.NewReader("te"), iotest.ErrReader(io.ErrUnexpectedEOF)),
	} {
		Shell{FS: store, Stdin: stdin, Stdout: io.Discard, Stderr: io.Discard}.Run(t.Context(), []string{"-put", "-", "s3://b/" + name})
	}
	if names, err := storage.Names(t.Context(), store, "s3://b/"); strings.Join(names, " ") != "whole" {
		t.Errorf("the bucket holds %q, %v", names, err)
	}
}

func TestSignalWhileWaitingForInput(t *testing.T) {
	memory := storage.NewMemory()
	ctx, interrupt := context.WithCancel(t.Context())
	stdin, feed := io.Pipe()
	defer feed.Close()
	go func() {
		_, _ = io.WriteString(feed, "half")
		interrupt()
	}()
	left := []string{"the exit was not delayed"}
	shell := Shell{FS: memory, Stdin: stdin, Stdout: io.Discard, Stderr: io.Discard, DelayExit: func() func() {
		return func() { left, _ = storage.Names(t.Context(), memory, "/") }
	}}
	if status := shell.Run(ctx, []string{"-put", "-", "/f"}); status != StatusFailed || len(left) > 0 {
		t.Errorf("got status %d, with %q left", status, left)
	}
}
