package streaming

import (
	"slices"

	"example.com/tuskless/internal/depends"
)

// Describe implements [depends.Describer]: it adds what the scripts depend on.
func (p *plan) Describe(job *depends.Job) {
	e := p.Scripts.Environment
	job.Commands, job.Variables = p.commands(), slices.Concat(e.Map, e.Reduce, e.Command)
	for phrase, s := range map[string]step{"the mapper": p.Mapper, "the combiner": p.Combiner, "the reducer": p.Reducer} {
		if job.Values[phrase] = ""; s.isScript() {
			job.Values[phrase] = s.Script.Command
		}
	}
	job.Aliases = map[string]string{}
	for _, file := range p.Scripts.Files {
		if file.Remote { // the job ships the others
			job.Paths = append(job.Paths, file.Path)
		} else {
			job.Aliases[file.Name] = file.Path
		}
	}
	// Where the input and output lie is no part of the work, and variables are compared one by one.
	rest, scripts := *p, *p.Scripts
	scripts.Environment = environment{Truncate: e.Truncate, Longest: e.Longest}
	rest.Inputs, rest.Output, rest.Scripts = nil, "", &scripts
	job.Params = rest
}
