package streaming_test

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/internal/testkit/remotetest"
	"example.com/tuskless/progress"
	"example.com/tuskless/storage"
	"example.com/tuskless/streaming"
)

func TestRemoteDefaultStore(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("HADOOP_CONF_DIR", "conf")
	write(t, "conf/core-site.xml", `<configuration><property name="fs.default.name" value="mem://${host}"/>`+
		`<property name="fs.s3a.secret.key" value="hunter2"/></configuration>`, 0o644)
	write(t, "my-site.xml", `<configuration><property name="fs.s3a.access.key" value="hunter3"/></configuration>`, 0o644)
	write(t, "near", "near\n", 0o644)
	local, err := filepath.Abs(write(t, "d/local", "local\n", 0o644))
	ctx, store := t.Context(), remotetest.New("mem://nn")
	if err := errors.Join(err, storage.WriteFile(ctx, store, "/home/in/a", []byte("remote\n")),
		storage.WriteFile(ctx, store, "/far", []byte("far\n"))); err != nil {
		t.Fatal(err)
	}
	var keys string
	storage.Register("mem", func(root string, settings map[string]string) (storage.FS, error) {
		keys = fmt.Sprintln(root, settings["fs.s3a.secret.key"], settings["fs.s3a.access.key"], settings["fs.s3a.session.token"])
		return store, nil
	})
	for _, format := range []string{"TextInputFormat", "org.apache.hadoop.streaming.AutoInputFormat"} {
		command, err := streaming.Parse([]string{
			"-conf", "my-site.xml", "-Dhost=nn", "-Dfs.s3a.session.token=${fs.s3a.secret.key}!", "-Dcopy=${fs.s3a.secret.key}",
			"-input", "i?", "-input", "file:" + filepath.Dir(local), "-inputformat", format, "-output", "out",
			"-files", "near,mem://nn/far", "-numReduceTasks", "1",
			"-mapper", sh("cut -f2; cat near far; env | grep hunter; env | grep hunter >&2; true"), "-reducer", "uniq",
		})
		if err != nil {
			t.Fatal(err)
		}
		var events strings.Builder
		result, err := command.Run(ctx, tuskless.Options{
			Overwrite: true, TempDir: t.TempDir(), Watch: func(event progress.Event) { fmt.Fprintf(&events, "%+v\n", event) },
		})
		part, _ := storage.ReadFile(ctx, store, "/home/out/part-00000")
		if err != nil || result.Output != "mem://nn/home/out" || string(part) != "far\t\nlocal\t\nnear\t\nremote\t\n" {
			t.Errorf("%s: got %q in %s, %v", format, part, result.Output, err)
		}
		if keys != "mem://nn hunter2 hunter3 hunter2!\n" || strings.Contains(events.String(), "hunter") {
			t.Errorf("the store got %q, and the log %s", keys, &events)
		}
	}
}

func TestCoreLinksNoClient(t *testing.T) {
	packages, err := exec.Command("go", "list", "-deps", ".", "..", "../input", "../output", "../jobs").Output()
	if err != nil || !strings.Contains(string(packages), "tuskless/storage\n") {
		t.Fatalf("go list: %s, %v", packages, err)
	}
	if found := regexp.MustCompile(`(?m)^.*(hdfs|/s3|aws|krb5|net/http).*$`).FindAll(packages, -1); found != nil {
		t.Errorf("the core links %s", found)
	}
}
