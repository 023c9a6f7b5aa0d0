package streaming_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/storage"
)

// packEnvironment makes env.tgz, as venv-pack would, in a new current directory.
func packEnvironment(t *testing.T) (folder string) {
	t.Helper()
	folder = t.TempDir()
	t.Chdir(folder)
	write(t, "source/bin/tool", "#!/bin/sh\necho x", 0o755)
	write(t, "a b", "x\n", 0o644)
	if out, err := exec.Command("sh", "-c", "cd source; ln -s tool bin/alias; ln -s /no/python bin/python; tar czf ../env.tgz .").CombinedOutput(); err != nil {
		t.Fatal(string(out), err)
	}
	return folder
}

func TestArchivesAndURIs(t *testing.T) {
	folder := packEnvironment(t)
	for _, args := range [][]string{
		{"-mapper", "env/bin/alias", "-archives", "env.tgz#env"},
		{"-mapper", "env.tgz/bin/tool", "-archives", "file://" + folder + "/env.tgz"},
		{"-mapper", "e/bin/tool", "-cacheArchive", "env.tgz#d", "env.tgz#e"},
		{"-mapper", "alias", "-Dmapred.cache.archives=env.tgz#e", "-Dmapred.child.env=PATH=e/bin:$PATH"},
		{"-mapper", "cat f", "-cacheFile", "file:" + folder + "/a b#f"},
		{"-mapper", "cat f", "-Dmapreduce.job.cache.files=a b#f", "-libjars", "absent.jar", "-background"},
	} {
		run(t, "", args...).want(t, "x\t\n")
	}
	run(t, "", "-mapper", "cat f", "-archives", "a b#f").want(t, "x\t\n").wantWarning(t, "shipped as it is")
	run(t, "", "-mapper", "e/tool", "-archives", "env.tgz#e").wantError(t, "not in the shipped e, which holds: bin")
	run(t, "", "-mapper", "e/bin/python", "-archives", "env.tgz#e").wantError(t, "a link to /no/python")
	write(t, "bad.zip", "text", 0o644)
	if j := run(t, "", "-mapper", "cat", "-archives", "bad.zip", "-Dmapreduce.map.maxattempts=3").wantError(t, "cannot unpack", "bad.zip"); j.failures != 1 {
		t.Errorf("it was tried %d times", j.failures)
	}
}

func TestAnArchiveIsUnpackedOnce(t *testing.T) {
	packEnvironment(t)
	run(t, "1\n2\n3\n", "-Dmapreduce.job.maps=3", "-archives", "env.tgz#e", "-mapper", "readlink e/bin/python",
		"-reducer", `awk '!seen[$0]++ { n++ } END { print NR, n }'`).want(t, "3 1\t\n")
}

// A mockStore is local storage in which mock://host stands for the root.
type mockStore struct{ storage.FS }

const mockRoot = "mock://host"

func (s mockStore) Abs(path string) (string, error) {
	if strings.HasPrefix(path, mockRoot) {
		return path, nil
	}
	return s.FS.Abs(path)
}

func (s mockStore) Stat(ctx context.Context, path string) (storage.Info, error) {
	return s.FS.Stat(ctx, strings.TrimPrefix(path, mockRoot))
}

func (s mockStore) List(ctx context.Context, path string) ([]storage.Info, error) {
	return s.FS.List(ctx, strings.TrimPrefix(path, mockRoot))
}

func (s mockStore) Open(ctx context.Context, path string) (storage.File, error) {
	return s.FS.Open(ctx, strings.TrimPrefix(path, mockRoot))
}

func TestShippingFromStorage(t *testing.T) {
	uri := mockRoot + packEnvironment(t)
	write(t, "data/deep/list", "y\n", 0o644)
	j := trial{options: tuskless.Options{Storage: mockStore{storage.Local{}}}}
	j.run(t.Context(), t, "-files", uri+"/data#d,"+uri+"/source/bin/tool", "-archives", uri+"/env.tgz#e",
		"-mapper", sh("./tool; e/bin/alias; cat d/deep/list")).want(t, "x\t\nx\t\ny\t\n")
	run(t, "", "-mapper", "cat", "-files", uri+"/data").wantError(t, "cannot ship", "mock://")
}

func TestCombinerSharesItsMappersDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "shipped", "s\n", 0o644)
	j := trial{input: "1\n2\n3\n", options: tuskless.Options{Threads: 2}}
	j.run(t.Context(), t, "-files", "shipped", "-Dmapreduce.job.maps=3", "-Dmapreduce.input.fileinputformat.split.maxsize=2",
		"-mapper", sh("set -e; ln shipped linked; cat > mine; echo k"),
		"-combiner", sh(`set -e; cat > /dev/null; printf 'k\t%s\n' "$(cat linked mine | tr -d '\n')"`))
	j.want(t, "k\ts12\nk\ts3\nk\ts\n").wantWarning(t, "linked, mine")
}

func TestStageVariables(t *testing.T) {
	t.Setenv("OUTER", "o")
	show := sh(`cat; echo $A $B $C`)
	run(t, "", "-mapper", show, "-reducer", show, "-Dmapred.child.env=A=child,B=$OUTER:${OUTER}",
		"-Dmapreduce.map.env=A=map,C=lost", "-Dmapreduce.map.env.B=x,y", "-cmdenv", "C=c").want(t, "map x,y c\t\nchild o:o c\t\n")
}

func TestHugeSettingsFitTheEnvironment(t *testing.T) {
	args := []string{"-mapper", sh("echo ${#v0} $small"), "-Dsmall=s"}
	for i := range 30 {
		args = append(args, fmt.Sprintf("-Dv%d=%s", i, strings.Repeat("x", 200<<10)))
	}
	if j := run(t, "", args...).want(t, "15360 s\t\n"); len(j.warnings) != 30 || !strings.Contains(j.warnings[0], "first 15360 bytes of the setting v0") {
		t.Errorf("got warnings %q", j.warnings)
	}
}

func TestSiteFiles(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("HADOOP_CONF_DIR", folder)
	configure := func(name, properties string) string {
		return write(t, filepath.Join(folder, name), "<configuration>"+properties+"</configuration>", 0o644)
	}
	configure("core-site.xml", `<property name="fs.defaultFS" value="hdfs://name.invalid"/><property name="a" value="site"/>`+
		`<property name="ldap.bind.password" value="hunter2"/><property name="mapreduce.framework.name" value="yarn"/>`)
	job := configure("job.xml", `<property name="b" value="${a}"/>`)
	mapper := sh("echo $a $b $own_password; env | grep hunter2; true")
	j := run(t, "", "-fs", "file:///", "-conf", job, "-mapper", mapper, "-Down.password=p",
		"-Dfs.s3a.secret.key=hunter2", "-cmdenv", "K=${fs.s3a.secret.key}${ldap.bind.password}").want(t, "site site p\t\n")
	if j.warnings != nil {
		t.Errorf("got warnings %q", j.warnings)
	}
	run(t, "", "-mapper", "cat").wantError(t, "hdfs://name.invalid", "hdfs.Register")
	if err := os.Remove(filepath.Join(folder, "core-site.xml")); err != nil {
		t.Fatal(err)
	}
	run(t, "", "-mapper", "cat", "-dfs", "name.invalid:8020").wantError(t, "fs.defaultFS must be a URI")
}
