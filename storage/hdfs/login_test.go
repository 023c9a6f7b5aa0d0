package hdfs

import (
	"os/user"
	"testing"
)

func TestUserWithNoKerberos(t *testing.T) {
	local, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("HADOOP_TOKEN_FILE_LOCATION", "")
	for _, c := range []struct{ hadoop, spark, want string }{{"ann", "bob", "ann"}, {"", "bob", "bob"}, {"", "", local.Username}} {
		t.Setenv("HADOOP_USER_NAME", c.hadoop)
		t.Setenv("SPARK_USER", c.spark)
		if got, err := (site{}).findLogin(); err != nil || got.user != c.want {
			t.Errorf("%+v: got %q (%v)", c, got.user, err)
		}
	}
}
