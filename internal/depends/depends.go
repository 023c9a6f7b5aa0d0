// Package depends decides whether the work of an earlier run may be reused.
//
// [Take] notes all that a job's result may depend on besides its input: the
// program, the settings, the environment, and the files that its code is likely to
// read. [Snapshot.Since] compares that with an earlier run's. Where the rule cannot
// tell, it reports a change.
package depends

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"example.com/tuskless/storage"
)

// A Job describes a job that runs in this process's directory and environment.
type Job struct {
	// Values are compared by all that they hold. Each key is a phrase for messages,
	// such as "the number of reducers".
	Values map[string]any
	// Params is compared like a value, and so are the files that its strings name.
	Params any
	// Settings are compared one by one, and so are the files that they name.
	Settings map[string]string
	// Commands holds the words of each script.
	Commands [][]string
	// Variables are the NAME=VALUE pairs that scripts get besides the environment.
	Variables []string
	// Aliases has the paths of local files that commands know by other names.
	Aliases map[string]string
	// Paths are files and folders that count whole, with any input or output in
	// them. They must exist. A path with no scheme is local.
	Paths []string
	// Storage holds the Paths that have a scheme.
	Storage storage.FS

	// Inputs are the input's files. They count only if a command, a setting or
	// Paths names them.
	Inputs []string
	// Patterns are the paths by which the job names those files.
	Patterns []string
	// Own are the folders that the job writes, such as its output. They never count.
	Own []string
	// Warn, unless nil, is told if no run will be able to reuse this one's work.
	Warn func(text string)
}

// A Describer is a job's parameters that know more of the job, such as its commands.
type Describer interface {
	// Describe adds to job, and may replace its Params.
	Describe(job *Job)
}

// Identity tells jobs apart by their parameters and commands, and by nothing that changes between runs.
func Identity(job Job) uint64 {
	if describer, ok := job.Params.(Describer); ok {
		job.Values = map[string]any{}
		describer.Describe(&job)
		return digest(job.Commands, func(string) {})
	}
	return digest(job.Params, func(string) {}, job.Patterns...)
}

// Take returns a snapshot of what job depends on now.
func Take(ctx context.Context, job Job) (Snapshot, error) { return take(ctx, job, maxFiles) }

func take(ctx context.Context, job Job, limit int) (Snapshot, error) {
	if describer, ok := job.Params.(Describer); ok {
		describer.Describe(&job)
	}
	go func() { _, _ = programSum() }() // it takes about as long as the survey
	s, err := newSurvey(ctx, job, limit)
	if err != nil {
		return "", err
	}
	for phrase, v := range job.Values {
		s.add(value, phrase, digest(v, func(string) {}))
	}
	for _, path := range job.Paths {
		if err := s.addPath(job.Storage, path); err != nil {
			return "", fmt.Errorf("the job depends on a path that cannot be read: %w", err)
		}
	}
	s.addTree(s.here, rule{kind: foundFile})
	s.addEnvironment(job.Variables)
	s.addSettings(job.Settings)
	s.addParams(job.Params, job.Patterns)
	for _, words := range job.Commands {
		s.addCommand(words, job.Aliases)
	}
	program, err := programSum()
	if err != nil {
		return "", fmt.Errorf("cannot read the program, to see if it has changed: %w", err)
	}
	s.add(value, "the program", program)
	if s.tooMany != "" && job.Warn != nil {
		job.Warn("no run can reuse this one's work: " + s.tooMany)
	}
	return s.finish(), context.Cause(ctx)
}

// clusterSettings start the names of settings whose paths are those of Hadoop's
// daemons and stores. Running a job changes the files there.
var clusterSettings = []string{"dfs.", "fs.", "hadoop.", "yarn.", "mapreduce.cluster.", "mapreduce.jobhistory.", "mapred.local.", "mapred.system."}

func (s *survey) addSettings(settings map[string]string) {
	var names []string
	for name, text := range settings {
		s.add(setting, name, sumOf(text))
		if !hasPrefix(name, clusterSettings) {
			unescaped, _ := url.QueryUnescape(text) // a Go program's own flags are escaped
			names = append(append(names, NamesIn(s.expand(text))...), NamesIn(unescaped)...)
		}
	}
	s.addNames(names, rule{kind: namedFile})
}

func (s *survey) addParams(params any, patterns []string) {
	var names []string
	s.add(parameters, "", digest(params, func(text string) { names = append(names, text) }, patterns...))
	s.addNames(names, rule{kind: foundFile}) // the inputs are among them
}

func hasPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

var programSum = sync.OnceValues(func() (uint64, error) {
	path, err := os.Executable()
	if err != nil {
		return 0, err
	}
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	// Two CRCs tell builds apart, in a fraction of the time of a cryptographic hash.
	high, low := crc32.NewIEEE(), crc32.New(crc32.MakeTable(crc32.Castagnoli))
	_, err = io.Copy(io.MultiWriter(high, low), file)
	return uint64(high.Sum32())<<32 | uint64(low.Sum32()), err
})
