package streaming

import (
	"os"
	"slices"
	"strings"
)

// variables holds values by name, so that a later layer replaces an earlier.
type variables map[string]string

func (v variables) assign(assignments []string) {
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		v[name] = value
	}
}

// assignExpanded is assign for pairs in which $NAME and ${NAME} are variables.
func (v variables) assignExpanded(assignments []string) {
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		v[name] = os.Expand(value, func(name string) string { return v[name] })
	}
}

func (v variables) list() []string {
	list := make([]string, 0, len(v))
	for name, value := range v {
		list = append(list, name+"="+value)
	}
	slices.Sort(list)
	return list
}
