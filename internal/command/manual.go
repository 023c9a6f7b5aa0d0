package command

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"example.com/tuskless/internal/suggest"
)

// completionFlag ends a command line that a shell wants completed.
const completionFlag = "--generate-shell-completion"

// consult has a manual answer args with help, the version or completions. A
// manual only describes commands: it sets none of their flags and runs none.
func consult(manual *cli.Command, args ...string) error {
	manual.ExitErrHandler = func(context.Context, *cli.Command, error) {} // the default one exits
	return manual.Run(context.Background(), append([]string{manual.Name}, args...))
}

func programManual(program, summary string, commands []Command) *cli.Command {
	root := &cli.Command{
		Name: program, Usage: summary, Action: noSuchCommand, OnUsageError: noSuchFlag,
		Version: Version(), EnableShellCompletion: true,
		ConfigureShellCompletionCommand: func(c *cli.Command) {
			c.Hidden, c.Usage = false, "print a shell's completion script"
			c.Description = Command{
				Details: "Load it from your shell's start-up file: source <(" + program + " completion bash)",
				Example: program + " completion bash",
			}.description()
		},
	}
	for _, c := range commands {
		root.Commands = append(root.Commands, c.manual())
	}
	return root
}

func (c Command) manual() *cli.Command {
	manual := &cli.Command{
		Name: c.Name, Usage: c.Summary, ArgsUsage: c.Usage, Description: c.description(), HideHelpCommand: true,
		Action: func(context.Context, *cli.Command) error { return Usagef("the command's name must come first") },
	}
	if c.Flags != nil {
		c.Flags.VisitAll(func(f *flag.Flag) { manual.Flags = append(manual.Flags, describeFlag(f)) })
	}
	return manual
}

func (c Command) description() string {
	if c.Example == "" {
		return c.Details
	}
	return c.Details + "\n\nExample:\n  $ " + strings.ReplaceAll(c.Example, "\n", "\n  $ ")
}

func describeFlag(f *flag.Flag) cli.Flag {
	isZero := slices.Contains([]string{"", "0", "false"}, f.DefValue)
	if IsBool(f.Value) {
		return &cli.BoolFlag{Name: f.Name, Usage: f.Usage, DefaultText: f.DefValue, HideDefault: isZero}
	}
	return &cli.GenericFlag{Name: f.Name, Usage: f.Usage, DefaultText: f.DefValue, HideDefault: isZero}
}

func noSuchFlag(_ context.Context, _ *cli.Command, err error, _ bool) error {
	if _, typed, unknown := strings.Cut(err.Error(), "not defined: "); unknown {
		return unknownFlag(strings.TrimLeft(typed, "-"), []string{"help", "version"})
	}
	return &UsageError{err}
}

func noSuchCommand(_ context.Context, root *cli.Command) error {
	if root.Args().Present() {
		var names []string
		for _, c := range root.VisibleCommands() {
			names = append(names, c.Name)
		}
		return Usagef("unknown command %q%s", root.Args().First(), suggest.Question(root.Args().First(), "", names))
	}
	root.Writer = os.Stderr
	if err := cli.ShowRootCommandHelp(root); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr)
	return Usagef("a command is needed")
}
