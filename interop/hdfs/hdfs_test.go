//go:build interop

package hdfs

import (
	"errors"
	"strings"
	"testing"

	"example.com/tuskless/internal/testkit/committertest"
	"example.com/tuskless/interop/storetest"
	"example.com/tuskless/storage"
	"example.com/tuskless/storage/storagetest"
)

func TestOneNamenode(t *testing.T) {
	c := startCluster(t, "fs.trash.interval=60")
	t.Run("Conformance", c.conformance)
	t.Run("Committer", func(t *testing.T) { committertest.Test(t, c.open(t, nil), c.path("commits")) })
	t.Run("RangedReads", c.rangedReads)
	t.Run("NewFiles", c.newFiles)
	t.Run("ErasureCoding", c.erasureCoding)
	t.Run("LostReplies", c.lostReplies)
	t.Run("Trash", func(t *testing.T) { c.trash(t, nil) })
	t.Run("Jobs", func(t *testing.T) { c.jobs(t, "") })
	t.Run("Cache", c.cache)
	t.Run("Splits", c.splits)
	t.Run("ShippedFile", c.shippedFile)
	t.Run("Shell", c.shell)
	t.Run("MRJob", c.mrjob)
	t.Run("StopDatanodeInFile", func(t *testing.T) { c.interruptFiles(t, "stop-datanode") })
	t.Run("StopDatanodeInJob", func(t *testing.T) { c.jobs(t, "stop-datanode") })
}

func TestTwoNamenodes(t *testing.T) {
	c := startCluster(t, "ha")
	t.Run("FailoverInFile", func(t *testing.T) { c.interruptFiles(t, "failover") })
	t.Run("Conformance", c.conformance)
	t.Run("FailoverInJob", func(t *testing.T) { c.jobs(t, "failover") })
	t.Run("SiteTrash", func(t *testing.T) {
		if _, err := c.open(t, nil).(storage.Trasher).Trash(t.Context(), c.path("suite")); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("with no trash: %v", err)
		}
		c.trash(t, map[string]string{"fs.trash.interval": "60"})
	})
}

func TestKerberos(t *testing.T) {
	c := startCluster(t, "kerberos")
	t.Setenv("HADOOP_USER_NAME", "ignored")
	t.Setenv("KRB5_CONFIG", c.Folder+"/krb5.conf")
	t.Run("Ticket", func(t *testing.T) {
		t.Setenv("KRB5CCNAME", "FILE:"+c.Folder+"/tickets")
		c.conformance(t)
	})
	t.Run("Token", func(t *testing.T) {
		c.Do(t, "token", c.Folder+"/token")
		t.Setenv("KRB5CCNAME", c.Folder+"/absent")
		t.Setenv("HADOOP_TOKEN_FILE_LOCATION", c.Folder+"/token")
		c.rangedReads(t)
		c.jobs(t, "")
	})
}

func (c *cluster) conformance(t *testing.T) { storagetest.TestFS(t, c.open(t, nil), c.path("suite")) }

func (c *cluster) newFiles(t *testing.T) {
	store := c.open(t, map[string]string{"dfs.blocksize": "1m", "dfs.replication": "2", "fs.permissions.umask-mode": "027"})
	check(t, store.Mkdir(t.Context(), c.path("new/private"), 0o700))
	check(t, storage.WriteFile(t.Context(), store, c.path("new/a"), []byte("text")))
	got := c.Do(t, "fs", "-stat", "%a %u %r %o", c.path("new"), c.path("new/private"), c.path("new/a"))
	if want := "750 alice 0 0\n700 alice 0 0\n640 alice 2 1048576\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func (c *cluster) erasureCoding(t *testing.T) {
	store := c.open(t, nil)
	check(t, store.Mkdir(t.Context(), c.path("coded"), 0o777))
	c.Do(t, "erasure-code", c.path("coded"))
	check(t, storage.WriteFile(t.Context(), store, c.path("coded/ours"), storetest.Text()))
	c.wantFile(t, "coded/ours", storetest.Text())
	c.Do(t, "fs", "-Dfs.hdfs.impl.disable.cache=true", "-Ddfs.blocksize=1m", "-cp", c.path("coded/ours"), c.path("coded/striped"))
	_, err := storage.ReadFile(t.Context(), store, c.path("coded/striped"))
	if err == nil || !strings.Contains(err.Error(), "coded/striped: the file is erasure-coded") {
		t.Errorf("reading gave %v", err)
	}
}

// wantFile asks Hadoop.
func (c *cluster) wantFile(t *testing.T, name string, want []byte) {
	t.Helper()
	c.WantFile(t, c.path(name), want)
}

func (c *cluster) trash(t *testing.T, settings map[string]string) {
	store := c.open(t, settings)
	var movedTo string
	for _, content := range []string{"1", "2"} {
		err := storage.WriteFile(t.Context(), store, c.path("old"), []byte(content))
		check(t, err)
		movedTo, err = store.(storage.Trasher).Trash(t.Context(), c.path("old"))
		check(t, err)
	}
	c.wantFile(t, ".Trash/Current/user/alice/old*", []byte("12"))
	if _, err := store.(storage.Trasher).Trash(t.Context(), movedTo); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("what is in the trash already: %v", err)
	}
}

func (c *cluster) shell(t *testing.T) {
	c.Tuskless(t, "fs", "-chmod", "1750", "new")
	c.WantSameOutput(t, nil,
		"-ls /user/alice", "-ls -R hdfs:///user/alice/new", "-ls "+c.path("coded/*"), "-ls -d /",
		"-ls -S -r /user/alice", "-ls -R -r /user/alice/new", "-du /user/alice/new",
		"-du -s /user/alice/new", "-count /user/alice/new", "-cat /user/alice/new/a",
	)
}

func (c *cluster) mrjob(t *testing.T) {
	c.MRJob(t, *venv, "tmp/mrjob", "hdfs:///user/alice/mrjob") // tmp/mrjob is its default
	c.Do(t, "fs", "-test", "-d", c.path("tmp/mrjob"))
}
