package s3

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"example.com/tuskless/interop/storetest"
)

// An s3a is a site as Hadoop's users spell it.
type s3a struct {
	storetest.Store
	root string
}

func TestBesideHadoop(t *testing.T) {
	t.Parallel()
	s := s3a{
		storetest.Store{Hadoop: storetest.StartHadoop(t, "s3a/S3AShell.java"), Binary: *binary},
		strings.Replace(newSite(t).root, "s3:", "s3a:", 1),
	}
	t.Run("Jobs", func(t *testing.T) { s.Jobs(t, s.root+"/jobs", s.root+"/jobs", "") })
	t.Run("Cache", func(t *testing.T) { s.Cache(t, s.root+"/cached") })
	t.Run("HadoopReadsOurs", func(t *testing.T) { s.exchange(t, s.root+"/ours", s.Tuskless, s.Do) })
	t.Run("WeReadHadoops", func(t *testing.T) { s.exchange(t, s.root+"/theirs", s.Do, s.Tuskless) })
	t.Run("MRJob", func(t *testing.T) { s.MRJob(t, *venv, s.root+"/tmp", s.root+"/mrjob") })
}

type shell func(t *testing.T, words ...string) string

// exchange has one shell build a tree, the other read it, and both list it.
func (s s3a) exchange(t *testing.T, root string, writer, reader shell) {
	local := t.TempDir()
	small, large := []byte("a line\n"), bytes.Repeat(storetest.Text(), 11)
	must(t, os.WriteFile(local+"/small", small, 0o666))
	must(t, os.WriteFile(local+"/large", large, 0o666))
	for _, command := range [][]string{
		{"-mkdir", "-p", root + "/empty", root + "/marked", root + "/deep/er/est", root + "/emptied", root + "/left", root + "/left.over", root + "/before/empty"},
		{"-put", local + "/small", root + "/marked/a"},
		{"-put", local + "/large", root + "/marked/b"},
		{"-touchz", root + "/marked.txt", root + "/zero", root + "/a b+c=é"},
		{"-cp", root + "/marked/a", root + "/before/a"},
		{"-mv", root + "/before", root + "/after"},
		{"-cp", root + "/marked/a", root + "/emptied/a"},
		{"-rm", root + "/emptied/a"},
		// These folders have no marker until they lose their last entry.
		{"-mkdir", "-p", root + "/unmarked/removed", root + "/parent/moved", root + "/pruned/removed"},
		{"-rmdir", root + "/pruned/removed"},
		{"-rm", "-r", root + "/unmarked/removed"},
		{"-mv", root + "/parent/moved", root + "/left"},
	} {
		writer(t, append([]string{"fs"}, command...)...)
	}
	if got := reader(t, "fs", "-cat", root+"/marked/*", root+"/after/a", root+"/a b+c=é"); got != string(small)+string(large)+string(small) {
		t.Errorf("read %d bytes that are not those written", len(got))
	}
	for _, folder := range []string{"empty", "deep/er/est", "after/empty", "emptied", "unmarked", "parent", "pruned", "left/moved"} {
		if got := reader(t, "fs", "-count", root+"/"+folder); !strings.HasPrefix(strings.Join(strings.Fields(got), " "), "1 0 0 ") {
			t.Errorf("want an empty folder, got %s", got)
		}
	}
	for _, command := range []string{
		"-ls @", "-ls -R @", "-ls -C @", "-ls -h -S -r @/marked", "-ls -d @ s3a://test/", "-ls @/m*", "-ls @/empty", "-ls @/*/a",
		"-ls -S @", "-ls -S -r @", "-ls -r @", "-ls -R -S @", "-ls -R -r @",
		"-du @", "-du -s -h @", "-count @ @/marked", "-stat %n,%F,%b,%o,%r,%a,%u,%g @/*", "-stat %y,%Y @/zero",
	} {
		s.WantSameOutput(t, withoutFolderTimes, strings.ReplaceAll(command, "@", root))
	}

	// Markers are no input.
	s.Tuskless(t, "streaming", "-input", root+"/marked", "-input", root+"/empty", "-output", root+".out", "-mapper", "grep line",
		"-jobconf", "stream.non.zero.exit.is.failure=false", "-reducer", "cat", "-numReduceTasks", "1")
	s.WantFile(t, root+".out/*", []byte("a line\t\n"))

	reader(t, "fs", "-rm", "-r", root)
	if _, err := stores.Stat(t.Context(), root); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("after -rm: %v", err)
	}
}

// withoutFolderTimes hides what cannot be equal: a folder in S3 has no time, so
// each shell prints the time at which it was asked.
func withoutFolderTimes(listing string) string {
	return regexp.MustCompile(`(?m)^(d.*?) \d{4}-\d\d-\d\d \d\d:\d\d `).ReplaceAllString(listing, "$1 ")
}
