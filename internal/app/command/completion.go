package command

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
)

// completionFlag ends a command line that a shell wants completed.
const completionFlag = "--generate-shell-completion"

// bashCompletion stands in for the library's script, which needs the package
// bash-completion and evals the line so far, so that a tab after "> log" empties
// that file. Where it offers nothing, bash completes file names.
const bashCompletion = `_%[1]s() {
  local IFS=$'\n' word words=()
  ((COMP_CWORD > 1)) && words=("${COMP_WORDS[1]}")
  [[ $2 == -* ]] && words+=("$2")
  COMPREPLY=()
  for word in $("${1/#\~/$HOME}" "${words[@]}" ` + completionFlag + ` 2>/dev/null); do
    [[ $word == "$2"* ]] && COMPREPLY+=("${word%%%%:*}")
  done
  return 0
}
complete -o bashdefault -o default -F _%[1]s %[1]s
`

// fishCompletion stands in for the library's script, which offers no file names.
const fishCompletion = `complete -c %[1]s -e
complete -c %[1]s -n __fish_is_first_arg -f
complete -c %[1]s -a '(%[1]s (commandline -opc)[2] (string match -- "-*" (commandline -ct)) ` +
	completionFlag + ` 2>/dev/null | string replace : \t)'
`

// describeCompletion sets up the command that prints completion scripts.
func describeCompletion(program string) cli.ConfigureShellCompletionCommand {
	return func(c *cli.Command) {
		c.Hidden, c.Usage = false, "print a shell's completion script"
		c.Description = Command{
			Details: "Load it from your shell's start-up file: source <(" + program + " completion bash)",
			Example: program + " completion bash",
		}.description()
		c.Action = func(context.Context, *cli.Command) error { return Usagef("a shell is needed: bash, zsh, fish or pwsh") }
		for shell, script := range map[string]string{"bash": bashCompletion, "fish": fishCompletion} {
			c.Command(shell).Action = func(context.Context, *cli.Command) error {
				_, err := fmt.Printf(script, program)
				return err
			}
		}
	}
}

// complete prints the options that the last of args may become, each with a
// colon and its meaning if that is known.
func (c Command) complete(args []string) {
	last := len(args) - 1
	if last < 0 || !strings.HasPrefix(args[last], "-") || slices.Contains(args[:last], "--") {
		return
	}
	for _, name := range c.optionNames() {
		if !strings.HasPrefix(name, args[last]) {
			continue
		}
		if c.Flags != nil {
			if f := c.Flags.Lookup(flagName(name)); f != nil {
				name += ":" + strings.ReplaceAll(f.Usage, "`", "")
			}
		}
		fmt.Println(name)
	}
}
