package cluster_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/tuskless/cluster"
)

// fakeSpark installs a spark-submit that runs script, and returns its home and a stage for it.
func fakeSpark(t *testing.T, script string) (string, cluster.Stage) {
	t.Helper()
	home := t.TempDir()
	t.Setenv("SPARK_HOME", home)
	t.Setenv("TMPDIR", filepath.Join(home, "bin"))
	program := filepath.Join(home, "my #1, program")
	if err := os.Mkdir(filepath.Join(home, "bin"), 0o700); err != nil {
		t.Fatal(err)
	}
	for path, text := range map[string]string{program: "the binary", home + "/bin/spark-submit": "#!/bin/sh\n" + script} {
		if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return home, cluster.Stage{Name: `it's $(mine)`, Program: program, Args: []string{"--task", "address"}, Tasks: []int{0, 2, 7}, Submitted: func(string) {}}
}

func TestSparkSubmitsTheStage(t *testing.T) {
	home, stage := fakeSpark(t, `
		{ printf '[%s]' "$@"; cat "$TMPDIR"/tuskless-*/*; } >"$SPARK_HOME/given"
		echo "tuskless application: app-1"`)
	t.Setenv("AWS_SECRET_ACCESS_KEY", "not-a-real-secret")
	var id string
	stage.Memory, stage.MaxRunning = 1<<30, 2
	stage.Settings = map[string]string{"mapreduce.job.queuename": "night shift"}
	stage.Submitted = func(submitted string) { id = submitted }
	if err := (cluster.Spark{Options: []string{"--master", "yarn"}}).Launch(t.Context(), stage); err != nil || id != "app-1" {
		t.Fatalf("got id %q and error %v", id, err)
	}
	given, err := os.ReadFile(home + "/given")
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"[spark.executor.memory=1536m]", "[spark.cores.max=2]", "[spark.yarn.queue=night shift][--master][yarn]",
		"stage.json][--task][address]", `"Name":"it's $(mine)"`, `"Tasks":[0,2,7]`, "the binary", "SparkContext",
	} {
		if !strings.Contains(string(given), want) {
			t.Errorf("spark-submit did not get %s, but:\n%s", want, given)
		}
	}
	if strings.Contains(string(given), "not-a-real-secret") {
		t.Error("the secret is on the command line or in a file")
	}
	if left, _ := filepath.Glob(home + "/bin/tuskless-*"); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestSparkSaysWhyItFailed(t *testing.T) {
	home, stage := fakeSpark(t, "echo 'Exec format error' >&2; exit 1")
	for home, want := range map[string]string{home: "Exec format error", home + "/elsewhere": "set SPARK_HOME"} {
		t.Setenv("SPARK_HOME", home)
		if err := (cluster.Spark{}).Launch(t.Context(), stage); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSparkFollowsLinksBeforeDotDot(t *testing.T) {
	home, stage := fakeSpark(t, `ls "$SPARK_HOME"/bin/tuskless-*/stage.json`)
	link := t.TempDir() + "/link"
	if err := os.Symlink(home+"/bin", link); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SPARK_HOME", link+"/..")
	t.Setenv("TMPDIR", link+"/../bin")
	if err := (cluster.Spark{}).Launch(t.Context(), stage); err != nil {
		t.Error(err)
	}
}

func TestSparkRefusesAFolderThatItWouldMisread(t *testing.T) {
	home, stage := fakeSpark(t, "")
	t.Setenv("TMPDIR", home+"/a,b")
	if err := os.Mkdir(home+"/a,b", 0o700); err != nil {
		t.Fatal(err)
	}
	if err := (cluster.Spark{}).Launch(t.Context(), stage); err == nil || !strings.Contains(err.Error(), "set TMPDIR") {
		t.Errorf("got %v, want advice on TMPDIR", err)
	}
}

func TestSparkOnPathIsToldToStop(t *testing.T) {
	home, stage := fakeSpark(t, `
		trap 'echo stopped; exit 1' TERM
		echo "tuskless application: app-1"
		for _ in $(seq 100); do sleep 0.1; done`)
	t.Setenv("SPARK_HOME", "")
	t.Setenv("PATH", home+"/bin:"+os.Getenv("PATH"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stage.Submitted = func(string) { cancel() }
	if err := (cluster.Spark{}).Launch(ctx, stage); err == nil || !strings.Contains(err.Error(), "stopped") {
		t.Errorf("got %v, want the command's last word", err)
	}
}
