package command

import (
	"flag"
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
		_, value, hasValue := strings.Cut(arg, "=")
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
			err = Usagef("flag needs an argument: %s", arg)
		case known != nil:
			err, args = c.set(name, args[0]), args[1:]
		case name == "help" || name == "h":
			err = flag.ErrHelp
		case c.TakesValue != nil:
			if operands = append(operands, arg); c.TakesValue(arg) && len(args) > 0 {
				operands, args = append(operands, args[0]), args[1:]
			}
		case strings.HasPrefix(arg, "-D") && c.Flags.Lookup("D") != nil:
			err = c.set("D", arg[len("-D"):])
		default:
			names := []string{"help"}
			c.Flags.VisitAll(func(f *flag.Flag) { names = append(names, f.Name) })
			err = unknownFlag(name, names)
		}
	}
	return operands, err
}

func (c Command) set(name, value string) error {
	if err := c.Flags.Set(name, value); err != nil {
		return Usagef("invalid value %q for flag -%s: %w", value, name, err)
	}
	return nil
}

func unknownFlag(name string, known []string) error {
	return Usagef("flag provided but not defined: -%s%s", name, suggest.Question(name, "--", known))
}

// flagName returns the name in -name, --name or --name=value, or else "".
func flagName(arg string) string {
	name, dashed := strings.CutPrefix(arg, "-")
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "-"), "=")
	if !dashed || name == "" || !isLetter(name[0]) {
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
