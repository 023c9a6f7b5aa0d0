package streaming

import (
	"example.com/tuskless/format/catalog"
	"example.com/tuskless/internal/hadoop/settings"
)

// A Command is a parsed command line.
type Command struct {
	Inputs []string // each a comma list of patterns
	Output string   // as it was typed

	mapper, combiner, reducer stepOption

	// Rows holds the options for formats of rows, which are not Hadoop's: [Parse] leaves them
	// to [catalog.Options.AddFlags]. Only the formats in the catalog can be named.
	Rows catalog.Options

	// Settings holds those of -D, of other options and of configuration files.
	Settings settings.Values
	// configurations are the files of -conf. Run reads the secrets of site files anew.
	configurations []string
	// Files appear in each task's directory.
	Files []File
	// env holds the name=value pairs of -cmdenv.
	env []string
	// Verbose has Run print the settings on standard output, secrets apart.
	Verbose bool
}

// A stepOption is what the command line gives as a mapper, combiner or reducer.
type stepOption struct {
	Kind    stepKind
	Command string // a script's, before it is cut into words
}

// A stepKind tells the kinds of [stepOption] apart.
type stepKind int

const (
	// identityStep passes records on as they are. It stands for an omitted step.
	identityStep stepKind = iota
	// scriptStep runs a command, or the class of Hadoop's that it names.
	scriptStep
	// aggregateStep is Hadoop's built-in reducer of sums, extremes and counts.
	aggregateStep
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
