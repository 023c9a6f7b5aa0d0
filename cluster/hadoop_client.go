package cluster

import (
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A mapredCommand is Hadoop's own script, and the environment that it needs.
type mapredCommand struct {
	path string
	env  []string
}

func (m mapredCommand) with(words []string) submission {
	return submission{argv: append([]string{m.path}, words...), env: m.env}
}

// findMapred passes over Go programs, since Tuskless also answers to the name.
func findMapred() (mapredCommand, error) {
	env := []string{"HADOOP_ROOT_LOGGER=INFO,console", "HADOOP_CLIENT_OPTS=" + quickJVM + " " + os.Getenv("HADOOP_CLIENT_OPTS")}
	folders := filepath.SplitList(os.Getenv("PATH"))
	home := os.Getenv("HADOOP_HOME")
	if home != "" {
		folders = slices.Insert(folders, 0, filepath.Join(home, "bin"))
	}
	for i, folder := range folders {
		path, err := exec.LookPath(filepath.Join(folder, "mapred"))
		if err != nil {
			continue
		}
		if _, err := buildinfo.ReadFile(path); err != nil {
			return mapredCommand{path, env}, nil
		}
		if i == 0 && home != "" { // the script would look for its parts there
			env = append(env, "HADOOP_HOME=")
		}
	}
	return mapredCommand{}, errors.New("found no mapred command of Hadoop's in HADOOP_HOME or on PATH (a link to Tuskless does not count)")
}

// A hadoopJob is what the client's log has told of a job.
type hadoopJob struct {
	submitted func(id string)
	id        string
	running   bool
	cause     string // the first failure
	verdict   string // if the job has failed
}

func (j *hadoopJob) hear(line string) {
	if _, id, ok := strings.Cut(line, "Submitting tokens for job: "); ok {
		j.id = id
	} else if _, id, ok := strings.Cut(line, "Running job: "); ok {
		j.id, j.running = id, true
		j.submitted(id)
	} else if at := strings.Index(line, "Job "+j.id+" failed with state"); at >= 0 {
		j.verdict = line[at:]
	}
	if j.cause == "" && (strings.Contains(line, "Exception: ") || strings.Contains(line, "is running") && strings.Contains(line, "memory")) {
		j.cause = line
	}
}

// explain mends the client's last lines, which are mostly counters or a stack trace.
func (j *hadoopJob) explain(err error) error {
	if j.verdict != "" {
		err = errors.New(j.verdict)
	}
	if j.cause != "" {
		err = fmt.Errorf("%w\nThe first failure: %s", err, j.cause)
	}
	if j.running {
		err = fmt.Errorf("%w\nFor what the tasks said, run: yarn logs -applicationId application%s", err, strings.TrimPrefix(j.id, "job"))
	}
	return err
}
