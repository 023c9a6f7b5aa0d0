package cluster

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"example.com/tuskless/internal/store/fileio"
	"example.com/tuskless/storage"
)

//go:embed spark_driver.py
var sparkDriver []byte

// The files that spark-submit is given, beside the program.
const (
	sparkDriverFile = "tuskless_driver.py"
	sparkStageFile  = "stage.json"
)

// Spark runs a stage as a PySpark application, with one Spark task for each of
// its own. It uses the spark-submit of SPARK_HOME, or else of PATH.
//
// Spark needs no access to the job's storage. Its driver runs on this machine,
// and hands this process's AWS_* variables and HDFS user name to the tasks.
type Spark struct {
	// Options are words for spark-submit, such as "--master", "yarn". They override
	// what the stage asks for. --deploy-mode and --files are the launcher's own.
	Options []string
}

// Launch implements [Launcher].
func (s Spark) Launch(ctx context.Context, stage Stage) error {
	submit := "spark-submit"
	if home := os.Getenv("SPARK_HOME"); home != "" {
		submit = fileio.Join(home, "bin/"+submit)
	}
	submit, err := exec.LookPath(submit)
	if err != nil {
		return fmt.Errorf("set SPARK_HOME to where Spark is installed: %w", err)
	}
	folder, err := os.MkdirTemp("", "tuskless-spark-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if folder, err = (storage.Local{}).Abs(folder); err != nil {
		return err
	}
	if strings.ContainsAny(folder, `,*?[]{}\`) {
		return fmt.Errorf("spark-submit would read %s as a list or a pattern: set TMPDIR to a folder with a plainer name", folder)
	}
	// Spark would read lists and patterns into the program's own path.
	program, err := installProgram(ctx, folder, stage.Program)
	if err != nil {
		return err
	}
	program = filepath.Base(program)
	if err := writeSparkFiles(folder, program, stage); err != nil {
		return err
	}
	return submission{
		argv: slices.Concat([]string{submit}, sparkResources(stage), s.Options, []string{
			"--deploy-mode", "client", "--files", sparkURL(folder, program),
			sparkURL(folder, sparkDriverFile), filepath.Join(folder, sparkStageFile),
		}, stage.Args),
		line: func(line string) {
			if id, ok := strings.CutPrefix(line, "tuskless application: "); ok {
				stage.Submitted(id)
			}
		},
	}.run(ctx)
}

// sparkResources asks for executors that run one task at a time.
func sparkResources(stage Stage) (words []string) {
	set := func(name string, value any) { words = append(words, "--conf", fmt.Sprintf("spark.%s=%v", name, value)) }
	// A standalone master counts only the heap, so the task takes the room of heap that the JVM leaves unused.
	const jvmMiB = 512
	set("executor.memory", fmt.Sprintf("%dm", jvmMiB+stage.Memory>>20))
	set("executor.cores", 1)
	set("task.cpus", 1)
	if stage.MaxRunning > 0 { // each cluster manager has its own name for it
		for _, name := range []string{"cores.max", "executor.instances", "dynamicAllocation.maxExecutors"} {
			set(name, min(stage.MaxRunning, len(stage.Tasks)))
		}
	}
	if queue := stage.Settings["mapreduce.job.queuename"]; queue != "" {
		set("yarn.queue", queue)
	}
	return words
}

func writeSparkFiles(folder, program string, stage Stage) error {
	described, err := json.Marshal(map[string]any{"Name": stage.Name, "Program": program, "Tasks": stage.Tasks})
	return errors.Join(err,
		os.WriteFile(filepath.Join(folder, sparkDriverFile), sparkDriver, 0o600),
		os.WriteFile(filepath.Join(folder, sparkStageFile), described, 0o600))
}

// sparkURL names a local file, whatever Spark's default file system.
func sparkURL(folder, name string) string {
	return (&url.URL{Scheme: "file", Path: filepath.Join(folder, name)}).String()
}
