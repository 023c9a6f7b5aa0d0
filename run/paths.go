package run

// Paths are where a job reads and writes. They are all the parameters that many jobs
// need, and others can embed them. Earlier work stays of use when they change.
type Paths struct {
	Inputs []string // files, folders and globs
	Output string   // a folder that does not exist yet
}

// Locations returns p, also from a struct that embeds it.
func (p Paths) Locations() Paths { return p }
