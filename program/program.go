// Package program turns a job into a command:
//
//	func main() { program.Main(wordCount.Run) }
package program

import (
	"context"
	"flag"
	"os"
	"path/filepath"

	"example.com/tuskless"
	"example.com/tuskless/internal/app/command"
)

// Main runs driver as the command line says, and exits. In a process that was
// started as a worker it runs that task instead. The command line is
//
//	[-D NAME=VALUE] [--threads N] [--memory SIZE] [--overwrite] [--resume] [--cache DIR]
//	[--depends PATH] [--sample N] [--find-bad-record] [--on ENGINE] [--json] [--quiet]
//	[--report FILE.html] INPUT… DIR
//
// Flags may stand anywhere, with one dash or two. -D takes Hadoop's settings,
// and the job's own for [tuskless.Task.Setting].
//
// Paths may be local, or start with hdfs://, s3:// or s3a://. If DIR is "-", the
// driver gets a temporary folder, whose parts are printed once it has succeeded.
//
// The program's own flags on [flag.CommandLine] are parsed too, so do not call
// [flag.Parse]. A cluster's workers get the same values. A flag of the program's
// hides a common one of that name.
//
// Progress and errors go to standard error. Ctrl-C and SIGTERM cancel the
// driver's context. The exit status is 0 for success, 1 for a failed job, 2 for
// a bad command line, and 128 plus its number after a signal.
func Main(driver tuskless.Driver) {
	_ = flag.CommandLine.Parse(nil) // some libraries wait for flag.Parsed
	command.ServeTask(setOwnFlags)
	name, common, own := filepath.Base(os.Args[0]), new(flag.FlagSet), new(ownFlags)
	runner := command.NewRunner(name, common)
	runner.AddSettings(common)
	os.Exit(command.Main(command.Command{
		Name: name, Summary: "a MapReduce job", Usage: "INPUT... DIR", Flags: own.over(common),
		Example: "echo some text >in.txt\n" + name + " in.txt out",
		Run: func(ctx context.Context, operands []string) error {
			runner.Options.Settings = own.settings()
			return runner.Drive(ctx, driver, operands)
		},
	}, os.Args[1:]))
}
