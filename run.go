package tuskless

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"fmt"
	"sync"

	"example.com/tuskless/internal/engine"
)

// A Definition is a job with a name, built from parameters of type P.
type Definition[P any] struct {
	name  string
	build func(P) (*engine.Job, error)
}

// definitions lets a worker find a job by name: closures do not travel.
var definitions struct {
	sync.Mutex
	byName map[string][]func(params []byte) (*engine.Job, error)
}

// Define names a job. To run on a cluster, a job must be defined when the
// program starts, under a name that no other has, and [encoding/gob] must be
// able to carry all of P, so no field that is set may be unexported: each
// worker builds the job again from the parameters.
func Define[P, K, V any](name string, build func(params P) (*Job[K, V], error)) *Definition[P] {
	d := &Definition[P]{name, func(params P) (*engine.Job, error) {
		job, err := build(params)
		if err != nil {
			return nil, err
		}
		return job.compile()
	}}
	definitions.Lock()
	defer definitions.Unlock()
	if definitions.byName == nil {
		definitions.byName = map[string][]func([]byte) (*engine.Job, error){}
	}
	definitions.byName[name] = append(definitions.byName[name], d.rebuild)
	return d
}

// Run runs the job to its end. If it returns an error there is no output. The
// error that ends a task is a [*example.com/tuskless/progress.Failure].
func (d *Definition[P]) Run(ctx context.Context, params P, options Options) (Result, error) {
	defer options.openStorage()()
	config := options.config()
	config.Name = cmp.Or(config.Name, d.name)
	if options.Launcher != nil || options.Resume {
		var encoded bytes.Buffer
		if err := gob.NewEncoder(&encoded).Encode(params); err != nil {
			return Result{}, fmt.Errorf("the parameters of job %q cannot be saved: %w", d.name, err)
		}
		if options.Launcher != nil {
			if err := checkTrip(params, encoded.Bytes()); err != nil {
				return Result{}, fmt.Errorf("job %q cannot run on a cluster: %w", d.name, err)
			}
		}
		config.Recipe = engine.Recipe{Definition: d.name, Params: encoded.Bytes()}
		config.Params = params
	}
	job, err := d.build(params)
	if err != nil {
		return Result{}, err
	}
	result, err := engine.Run(ctx, job, config)
	return Result(result), err
}

func (d *Definition[P]) rebuild(encoded []byte) (*engine.Job, error) {
	var params P
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&params); err != nil {
		return nil, fmt.Errorf("the parameters of job %q cannot be read: %w", d.name, err)
	}
	return d.build(params)
}
