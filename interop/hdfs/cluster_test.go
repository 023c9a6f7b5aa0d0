//go:build interop

package hdfs

import (
	"flag"
	"maps"
	"testing"

	"github.com/colinmarc/hdfs/v2/hadoopconf"

	"example.com/tuskless/interop/storetest"
	"example.com/tuskless/storage"
	"example.com/tuskless/storage/hdfs"
)

var (
	binary = flag.String("tuskless", "", "the binary to test")
	venv   = flag.String("venv", "", "a Python environment with mrjob")
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A cluster is a running ../hadoop/minicluster, which the environment points to.
type cluster struct {
	storetest.Store
	root     string
	settings map[string]string
}

func startCluster(t *testing.T, options ...string) *cluster {
	c := &cluster{Store: storetest.Store{Hadoop: storetest.StartHadoop(t, "minicluster/MiniCluster.java", options...), Binary: *binary}}
	var err error
	c.settings, err = hadoopconf.Load(c.Folder + "/conf")
	check(t, err)
	c.root = c.settings["fs.defaultFS"]
	t.Setenv("HADOOP_CONF_DIR", c.Folder+"/conf")
	t.Setenv("HADOOP_USER_NAME", "alice")
	c.Do(t, "fs", "-mkdir", "-p", "/user/alice")
	c.Do(t, "fs", "-chown", "alice", "/user/alice")
	return c
}

func (c *cluster) path(name string) string { return c.root + "/user/alice/" + name }

// open returns the store, with settings on top of the site's.
func (c *cluster) open(t *testing.T, settings map[string]string) storage.FS {
	hdfs.Register()
	all := maps.Clone(c.settings)
	maps.Copy(all, settings)
	mux := storage.NewMux(all)
	t.Cleanup(func() { mux.Close() })
	store, err := mux.Route(all["fs.defaultFS"])
	check(t, err)
	return store
}
