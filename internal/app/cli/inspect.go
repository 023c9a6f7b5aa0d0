package cli

import (
	"context"
	"errors"
	"flag"
	"os"
	"slices"
	"syscall"

	"example.com/tuskless/format/catalog"
	"example.com/tuskless/input"
	"example.com/tuskless/internal/app/command"
	"example.com/tuskless/internal/app/console"
	"example.com/tuskless/internal/hadoop/formats"
	"example.com/tuskless/internal/hadoop/settings"
	"example.com/tuskless/internal/store/spool"
	"example.com/tuskless/progress"
)

// An inspection is the input of a command that shows it, as Streaming sees it.
type inspection struct {
	*command.Common
	paths  []string
	rows   catalog.Options
	format formats.Input
	env    input.Env
}

// inspect adds the flags that choose the input to flags. It returns a command's
// Run, which calls show.
func inspect(flags *flag.FlagSet, show func(context.Context, *inspection) error) func(context.Context, []string) error {
	in := &inspection{Common: command.NewCommon(flags)}
	in.AddSettings(flags)
	in.rows.AddFlags(flags, "to", "schema")
	flags.Func("inputformat", "read with the format `CLASS`, such as csv or KeyValueTextInputFormat",
		func(name string) error { return formats.SetInputFormat(in.Values, name) })
	flags.Func("inputreader", "read with `READER`, such as StreamXmlRecordReader,begin=<page>,end=</page>",
		func(spec string) error { return formats.SetInputReader(in.Values, spec) })
	return func(ctx context.Context, paths []string) error {
		if in.paths = paths; len(paths) == 0 {
			return command.Usagef("an input is needed")
		}
		if slices.Contains(paths, "") {
			return command.Usagef("a path is empty")
		}
		release, err := in.LoadSite()
		if err != nil {
			return err
		}
		defer release()
		if err := in.prepare(); err != nil {
			return err
		}
		fsys := spool.New(in.Options.Storage, in.Options.TempDir)
		defer fsys.Close()
		in.env = input.Env{Storage: fsys, Settings: in.Options.Input, Named: in.Options.Settings, Starts: new(input.Starts)}
		in.env.Warn = func(text string) { in.Options.Watch(progress.Warning{Text: text}) }

		defer command.SurviveClosedPipes()()
		switch err := show(ctx, in); {
		case errors.Is(err, syscall.EPIPE): // the reader has seen enough
			return nil
		case err != nil && ctx.Err() != nil:
			return context.Cause(ctx)
		default:
			return err
		}
	}
}

func (in *inspection) prepare() (err error) {
	in.Options.Watch = console.Plain(os.Stderr, programName).Event
	if err := in.Values.Apply(&in.Options); err != nil {
		return err
	}
	in.format, err = formats.ChooseInput(in.Values, in.rows, &in.Options)
	if err != nil && !command.Is[*settings.Error](err) {
		return command.Usagef("%w", err)
	}
	return err
}

func (in *inspection) splits(ctx context.Context) ([]input.Split, error) {
	return in.format.Bytes(false).Splits(ctx, in.env, in.paths)
}
