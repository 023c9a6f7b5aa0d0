package command

import (
	"errors"
	"flag"
	"strconv"

	"example.com/tuskless"
	"example.com/tuskless/internal/hadoop/settings"
)

// Common holds the flags of every command that reads input.
type Common struct {
	Options tuskless.Options
	Values  settings.Values // not yet applied to Options

	configurations []string // of -conf
}

// NewCommon adds --threads and --memory to flags.
func NewCommon(flags *flag.FlagSet) *Common {
	c := &Common{Values: settings.Values{}}
	flags.Func("threads", "run at most `N` tasks at once (default: the CPUs)", c.setThreads)
	flags.Func("memory", "keep the engine within `SIZE`, such as 256MiB (default: a third of the machine's)", c.setMemory)
	return c
}

// AddSettings adds -D and -conf to flags.
func (c *Common) AddSettings(flags *flag.FlagSet) {
	flags.Func("D", "set `NAME=VALUE`: one of Hadoop's settings, or the job's own", c.Values.Assign)
	flags.Func("conf", "read settings from the XML `FILE`, over those in HADOOP_CONF_DIR", func(file string) error {
		c.configurations = append(c.configurations, file)
		return nil
	})
}

// LoadSite lays Values over the files of HADOOP_CONF_DIR and -conf, and sets
// Options.Storage as they say.
func (c *Common) LoadSite() (release func(), err error) {
	site, err := settings.ReadSite(c.configurations...)
	if err != nil {
		return nil, Usagef("%w", err)
	}
	stores := site.Storage(c.Values)
	c.Values, c.Options.Storage = site.Under(c.Values), stores
	return func() { _ = stores.Close() }, nil // all that was written is synced
}

func (c *Common) setThreads(text string) (err error) {
	if c.Options.Threads, err = strconv.Atoi(text); err != nil || c.Options.Threads < 1 {
		return errors.New("want a whole number from 1 up")
	}
	return nil
}

func (c *Common) setMemory(text string) (err error) {
	if c.Options.Memory, err = settings.ParseSize(text); err != nil || c.Options.Memory == 0 {
		return errors.New("want a size, such as 256MiB")
	}
	return nil
}
