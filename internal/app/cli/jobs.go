package cli

import (
	"context"
	"flag"

	"example.com/tuskless/internal/app/command"
	"example.com/tuskless/jobs"
)

func wordCountCommand() command.Command {
	flags, runner := jobFlags()
	return command.Command{
		Name: "wordcount", Summary: "count words", Usage: "INPUT... DIR", Flags: flags,
		Example: "echo to be or not to be | tuskless wordcount - counts\ncat counts/part-00000",
		Details: "Writes each word, a tab and its count. Words end at space, tab, CR, LF and form feed.",
		Run:     func(ctx context.Context, paths []string) error { return runner.Drive(ctx, jobs.WordCount, paths) },
	}
}

func grepCommand() command.Command {
	flags, runner := jobFlags()
	return command.Command{
		Name: "grep", Summary: "count the matches of a regular expression", Usage: "INPUT... DIR REGEX", Flags: flags,
		Example: "echo 404 200 200 | tuskless grep - found '[0-9]+'\ncat found/part-00000",
		Details: "Writes a count, a tab and the matched text, most frequent first.\n" +
			"REGEX has Go's syntax. Put -- before one that looks like a flag.",
		Run: func(ctx context.Context, operands []string) error {
			if len(operands) < 3 {
				return command.Usagef("an input, an output folder and a regular expression are needed")
			}
			last := len(operands) - 1
			grep, err := jobs.Grep(operands[last])
			if err != nil {
				return command.Usagef("%w", err)
			}
			return runner.Drive(ctx, grep, operands[:last])
		},
	}
}

func jobFlags() (*flag.FlagSet, *command.Runner) {
	flags := new(flag.FlagSet)
	runner := command.NewRunner(programName, flags)
	runner.AddSettings(flags)
	return flags, runner
}
