package row

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/tuskless/input"
	"example.com/tuskless/internal/suggest"
)

// A need is a field that some row must have, so that a mistyped name is not read as nulls.
type need struct {
	path string
	// parent is the path of a nested struct that has the field. The field is needed
	// only if some row has an object there.
	parent  string
	anyCase bool

	parentSeen bool
}

func (n *need) is(path, wanted string) bool {
	return path == wanted || n.anyCase && strings.EqualFold(path, wanted)
}

// sampleRows is how many rows are read whole, for names to suggest.
const sampleRows = 1000

// A nameCheck looks through the input until no need is left.
type nameCheck struct {
	needs  []need
	sawAny bool     // a row or a schema
	known  []string // to suggest
	json   JSONReader
}

func checkNames(ctx context.Context, env input.Env, source Source, splits []input.Split, p plan) error {
	env.Count = nil
	c := nameCheck{needs: p.needs}
	for _, split := range splits {
		if len(c.needs) == 0 {
			return nil
		}
		for _, name := range folderFields(split, nil).Names {
			c.see([]byte(name), Text)
		}
	}
	declared, sampled := "", 0
	for _, split := range splits {
		if len(c.needs) == 0 || split.File.Path == declared {
			continue
		}
		schema, err := source.Schema(ctx, env, split)
		if err != nil {
			return err
		} else if schema != nil {
			declared, c.sawAny = split.File.Path, true
			c.seeFields(nil, schema)
			continue
		}
		rows, err := c.read(ctx, env, source.Select(nil), split, sampleRows-sampled)
		if sampled += rows; err == nil && sampled == sampleRows {
			_, err = c.read(ctx, env, source.Select(p.selection), split, -1)
		}
		if err != nil {
			return err
		}
	}
	var missing []error
	for _, n := range c.needs {
		if c.sawAny && (n.parent == "" || n.parentSeen) {
			missing = append(missing, fmt.Errorf("no row has a field %q%s", n.path, nearNames(n.path, c.known)))
		}
	}
	return errors.Join(missing...)
}

// read looks at up to most rows of a split, or at all if most is negative.
func (c *nameCheck) read(ctx context.Context, env input.Env, format input.Format[int64, Row], split input.Split, most int) (rows int, err error) {
	if most == 0 || len(c.needs) == 0 {
		return 0, nil
	}
	reader, err := format.Open(ctx, env, split)
	if err != nil {
		return 0, err
	}
	defer func() { err = cmp.Or(err, reader.Close()) }()
	path := make([]byte, 0, 256)
	for ; rows != most && len(c.needs) > 0 && ctx.Err() == nil; rows++ {
		_, r, err := reader.Next()
		if _, bad := errors.AsType[*input.BadRecordError](err); bad {
			continue // the task that reads it will fail or skip it
		} else if err == io.EOF {
			break
		} else if err != nil {
			return rows, err
		}
		c.sawAny = true
		c.json.Reset()
		for i, name := range r.Names {
			c.seeValue(append(path, name...), r.Values[i])
		}
	}
	return rows, context.Cause(ctx)
}

func (c *nameCheck) seeValue(path []byte, v Value) {
	if v.Kind == Absent {
		return
	}
	if c.see(path, v.Kind); v.Kind < List {
		return
	}
	for members := c.json.Members(v); ; {
		name, member, ok := members.Next()
		if !ok {
			return
		} else if v.Kind == Object {
			c.seeValue(append(append(path, '.'), name...), member)
		} else if member.Kind >= List {
			c.seeValue(path, member)
		}
	}
}

func (c *nameCheck) seeFields(prefix []byte, schema Schema) {
	for _, field := range schema {
		path, t := append(prefix, field.Name...), field.Type
		for t.Kind == List {
			t = t.Fields[0].Type
		}
		if c.see(path, t.Kind); t.Kind == Object {
			c.seeFields(append(path, '.'), t.Fields)
		}
	}
}

func (c *nameCheck) see(pathBytes []byte, kind Kind) {
	const mostKnown = 1000
	path := asString(pathBytes)
	if len(c.known) < mostKnown && !slices.Contains(c.known, path) {
		c.known = append(c.known, string(pathBytes))
	}
	for i := len(c.needs) - 1; i >= 0; i-- {
		n := &c.needs[i]
		n.parentSeen = n.parentSeen || kind == Object && n.is(path, n.parent)
		inMap := kind == Map && len(n.path) > len(path) && n.path[len(path)] == '.' && n.is(path, n.path[:len(path)])
		if inMap || n.is(path, n.path) {
			c.needs = slices.Delete(c.needs, i, i+1)
		}
	}
}

// nearNames ends a message with the names that are near to typed, or else with the first few.
func nearNames(typed string, known []string) string {
	const mostNear, mostListed = 3, 20
	var near []string
	for rest := slices.Clone(known); len(near) < mostNear; {
		name := suggest.Nearest(typed, rest, 1+len(typed)/4)
		if name == "" {
			break
		}
		near, rest = append(near, fmt.Sprintf("%q", name)), slices.DeleteFunc(rest, func(s string) bool { return s == name })
	}
	switch {
	case near != nil:
		return "; did you mean " + strings.Join(near, " or ") + "?"
	case len(known) > mostListed:
		return fmt.Sprintf("; the first fields are %.100q", known[:mostListed])
	}
	return fmt.Sprintf("; the fields are %.100q", known)
}
