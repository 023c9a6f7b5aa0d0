package streaming

import "example.com/tuskless/internal/settings"

// A Command is a parsed command line. [encoding/gob] can carry it.
type Command struct {
	Inputs []string // each a comma list of patterns
	Output string   // as it was typed

	Mapper, Combiner, Reducer Step

	// Settings holds those of -D, of other options and of configuration files.
	Settings settings.Values
	// Configurations are the files of -conf. Run reads the secrets of site files anew.
	Configurations []string
	// Files appear in each task's directory.
	Files []File
	// Env holds the name=value pairs of -cmdenv.
	Env []string
	// Verbose has Run print the settings on standard output, secrets apart.
	Verbose bool
}

// A Step is what runs as a mapper, combiner or reducer.
type Step struct {
	Kind    StepKind
	Command string // a script's, before it is cut into words
}

// A StepKind tells the kinds of [Step] apart.
type StepKind int

const (
	// Identity passes records on as they are. It stands for an omitted step.
	Identity StepKind = iota
	// Script runs a command, or the class of Hadoop's that it names.
	Script
	// Aggregate is Hadoop's built-in reducer of sums, extremes and counts.
	Aggregate
)

// A File is shipped to the tasks.
type File struct {
	Path string
	Name string // in the task's directory
	// Archive has the file unpacked, and Name stand for its folder.
	Archive bool
	// InDefaultFS puts a Path with no scheme in the store of fs.defaultFS, as
	// -cacheFile does. Otherwise it is local.
	InDefaultFS bool
}
