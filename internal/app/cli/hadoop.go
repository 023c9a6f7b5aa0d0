package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"example.com/tuskless/internal/app/command"
	"example.com/tuskless/storage"
)

// hadoopVersion is the release whose behaviour Tuskless has. Wrappers choose
// their commands and setting names by it.
const hadoopVersion = "3.4.2"

const hadoopUsage = `Usage: %s [--config DIR] [--loglevel LEVEL] COMMAND

This is Tuskless, which runs no Java. Its commands under this name:

  jar hadoop-streaming.jar OPTION...   run a Streaming job
  streaming OPTION...                  the same
  job -kill JOB_ID                     stop a running job
  fs|dfs COMMAND                       work with files
  version
`

// hadoopMain stands in for the scripts hadoop, hdfs, mapred and yarn.
func (as identity) hadoopMain(args []string) int {
	args, err := cutScriptOptions(args)
	if err != nil {
		return as.refuse("%v", err)
	}
	if len(args) == 0 {
		fmt.Fprintf(os.Stderr, hadoopUsage, as)
		return statusFailed
	}
	switch name, args := args[0], args[1:]; name {
	case "jar":
		return as.jar(args)
	case "streaming":
		return as.streaming(args)
	case "fs", "dfs":
		return as.fs(args)
	case "job":
		return as.job(args)
	case "version":
		return as.answer("Hadoop %s\nThis is Tuskless %s, which answers for it with no JVM.\n", hadoopVersion, command.Version())
	case "help", "-help", "--help", "-h":
		return as.answer(hadoopUsage, as)
	case "distcp":
		return as.refuse("distcp is not supported: use '%s fs -cp'", as)
	default:
		return as.refuse("%s is not supported: it needs Apache Hadoop\n\n"+strings.TrimSpace(hadoopUsage), name, as)
	}
}

// cutScriptOptions acts on the options that come before the command.
func cutScriptOptions(args []string) ([]string, error) {
	for len(args) > 0 {
		switch option := args[0]; {
		case option == "--debug":
			args = args[1:]
			continue
		case option != "--config" && option != "--loglevel":
			return args, nil
		case len(args) == 1:
			return nil, fmt.Errorf("%s needs a value", option)
		case option == "--config":
			if info, err := os.Stat(args[1]); err != nil || !info.IsDir() {
				return nil, fmt.Errorf("cannot find configuration directory %q", args[1])
			}
			folder, err := storage.Local{}.Abs(args[1]) // tasks run elsewhere
			if err == nil {
				err = os.Setenv("HADOOP_CONF_DIR", folder)
			}
			if err != nil {
				return nil, err
			}
		}
		args = args[2:]
	}
	return nil, nil
}

// jar knows a jar by its name, and never opens it.
func (as identity) jar(args []string) int {
	if len(args) == 0 {
		return as.refuse("jar needs the name of a jar, such as hadoop-streaming.jar")
	}
	jar, args := args[0], args[1:]
	name, program := strings.ToLower(filepath.Base(jar)), ""
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		program, args = args[0], args[1:]
	}
	isStreaming := strings.Contains(name, "streaming")
	isExamples := strings.HasPrefix(name, "hadoop") && strings.Contains(name, "examples")
	switch {
	case isStreaming && (program == "" || program == "streamjob"):
		return as.streaming(args)
	case isStreaming && (program == "dumptb" || program == "loadtb"):
		return as.refuse("%s is not supported: '%s fs -text' shows a SequenceFile", program, as)
	case isExamples && (program == "wordcount" || program == "grep" || program == "sort"):
		return as.refuse("%s is Java, which Tuskless does not run: use 'tuskless %s'", jar, program)
	}
	return as.refuse("%s is Java, which Tuskless does not run: use Apache Hadoop for it, "+
		"or write the job with Streaming ('%s streaming -help') or Tuskless's Go library", strings.TrimSpace(jar+" "+program), as)
}

func (as identity) streaming(args []string) int {
	c := streamingCommand(as)
	c.Name = string(as) + " streaming"
	return command.Main(c, args)
}

func (as identity) job(args []string) int {
	const statusJobFailed = 255
	if len(args) != 2 || args[0] != "-kill" {
		as.refuse("of the job commands, there is only: job -kill JOB_ID")
		return statusJobFailed
	}
	if err := command.Kill(args[1]); err != nil {
		as.refuse("%v", err)
		return statusJobFailed
	}
	return as.answer("Killed job %s\n", args[1])
}

// answer prints a command's result, and returns its exit status.
func (as identity) answer(format string, args ...any) int {
	if _, err := fmt.Printf(format, args...); err != nil {
		return as.refuse("%v", err)
	}
	return 0
}

func (as identity) refuse(format string, args ...any) int {
	fmt.Fprintf(os.Stderr, "%s: %s\n", as, fmt.Sprintf(format, args...))
	return statusFailed
}
