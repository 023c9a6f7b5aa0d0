package outdir

import (
	"fmt"
	"strings"
)

// A Layout is the names that a job's tasks have taken in its output.
type Layout struct {
	folder      string
	withSuccess bool
	isFolder    map[string]bool
}

// NewLayout returns the layout of an empty output, to which the job may add _SUCCESS.
func NewLayout(folder string, withSuccess bool) *Layout {
	return &Layout{folder, withSuccess, map[string]bool{}}
}

// Take gives a task a name relative to the output. Only folders can be shared.
func (l *Layout) Take(name string, isFolder bool) (isNew bool, err error) {
	wasFolder, taken := l.isFolder[name]
	switch {
	case name == SuccessName && l.withSuccess, name == ManifestName:
		return false, fmt.Errorf("a task wrote %s/%s, which only the job may write", l.folder, name)
	case taken && (!wasFolder || !isFolder):
		return false, fmt.Errorf("two tasks wrote %s/%s: put the task's number in the name", l.folder, name)
	}
	l.isFolder[name] = isFolder
	return !taken, nil
}

// WithinWork returns the path of a winning attempt's folder from the work folder.
func WithinWork(work, winner string) (string, error) {
	within, ok := strings.CutPrefix(winner, work+"/")
	if !ok {
		return "", fmt.Errorf("cannot commit %s: it is outside the work folder %s", winner, work)
	}
	return within, nil
}

// WorkRemoved refuses to commit what may be only some of the tasks' files.
func WorkRemoved(work string) error { return fmt.Errorf("the work folder %s was removed", work) }
