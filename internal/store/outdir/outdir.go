// Package outdir is what all committers agree on: what a job's output folder
// holds, when one may be replaced, and how a live job is told from a dead one without locks.
package outdir

import (
	"io/fs"

	"example.com/tuskless/storage"
)

// SuccessName is the empty file that marks a job's output as whole.
const SuccessName = "_SUCCESS"

// CachePrefix starts the name of the one folder that a cache has in the folder that the user gives it.
const CachePrefix = ".tuskless-cache-"

// An ExistsError refuses an output folder in Hadoop's words, which scripts look for.
type ExistsError struct{ folder, reason string }

func (e ExistsError) Error() string {
	message := "Output directory " + storage.URI(e.folder) + " already exists"
	if e.reason != "" {
		message += ", and cannot be replaced: " + e.reason
	}
	return message
}

func (ExistsError) Unwrap() error { return fs.ErrExist }

// Exists refuses a folder that the job was not asked to replace.
func Exists(folder string) error { return ExistsError{folder: folder} }

// Irreplaceable refuses to replace a folder, for a reason.
func Irreplaceable(folder, reason string) error { return ExistsError{folder, reason} }

// NotFolder refuses to replace a file.
func NotFolder(path string) error { return Irreplaceable(path, "it is not a folder") }

// HoldsInput refuses to replace what the job reads.
func HoldsInput(folder, input string) error {
	return Irreplaceable(folder, "it holds the input "+input)
}

// WrittenMeanwhile refuses to replace the output of a job that has won a race.
func WrittenMeanwhile(folder string) error {
	return Irreplaceable(folder, "another job has written it meanwhile")
}
