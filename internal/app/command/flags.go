package command

import (
	"flag"
	"slices"
	"strings"

	"example.com/tuskless/internal/suggest"
)

// parse sets the command's flags and returns its operands, or [flag.ErrHelp].
//
// No library's parser has Hadoop's grammar: -Dk=v in one word, flags after
// operands, operands such as -1, and Streaming's options, which take any number
// of values and so must be passed on in their order.
func (c Command) parse(args []string) (operands []string, err error) {
	for len(args) > 0 && err == nil {
		arg, name := args[0], flagName(args[0])
		typed, value, hasValue := strings.Cut(arg, "=")
		args = args[1:]
		switch known := c.Flags.Lookup(name); {
		case arg == "--":
			return append(operands, args...), nil
		case name == "":
			operands = append(operands, arg)
		case known != nil && hasValue:
			err = c.set(name, value)
		case known != nil && IsBool(known.Value):
			err = c.set(name, "true")
		case known != nil && len(args) == 0:
			err = Usagef("%s: the value is missing", arg)
		case known != nil:
			err, args = c.set(name, args[0]), args[1:]
		case name == "help" || name == "h":
			err = flag.ErrHelp
		case slices.Contains(c.Options, "-"+name), strings.HasPrefix(arg, "-D") && slices.Contains(c.Options, "-D"):
			if operands = append(operands, arg); c.TakesValue(arg) && len(args) > 0 {
				operands, args = append(operands, args[0]), args[1:]
			}
		case strings.HasPrefix(arg, "-D") && c.Flags.Lookup("D") != nil:
			err = c.set("D", arg[len("-D"):])
		default:
			err = unknownOption(typed, c.optionNames())
		}
	}
	return operands, err
}

func (c Command) set(name, value string) error {
	if err := c.Flags.Set(name, value); err != nil {
		return Usagef("invalid value %q for %s: %w", value, dashed(name), err)
	}
	return nil
}

func unknownOption(typed string, known []string) error {
	return Usagef("%s: unknown option%s", typed, suggest.Option(typed, known))
}

// optionNames returns all that the command takes, as its help spells them.
func (c Command) optionNames() []string {
	names := append([]string{"--help"}, c.Options...)
	if c.Flags != nil {
		c.Flags.VisitAll(func(f *flag.Flag) { names = append(names, dashed(f.Name)) })
	}
	return names
}

func dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

// flagName returns the name in -name, --name or --name=value, or else "".
func flagName(arg string) string {
	name, hasDash := strings.CutPrefix(arg, "-")
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "-"), "=")
	if !hasDash || name == "" || !isLetter(name[0]) {
		return ""
	}
	return name
}

func isLetter(b byte) bool { return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' }

// IsBool reports whether a flag stands without a value.
func IsBool(value flag.Value) bool {
	b, ok := value.(interface{ IsBoolFlag() bool })
	return ok && b.IsBoolFlag()
}
