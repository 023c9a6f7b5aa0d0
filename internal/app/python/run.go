package python

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"example.com/tuskless"
	"example.com/tuskless/progress"
)

// Run runs the plan, and writes what it brings back to standard output.
func (p Plan) Run(ctx context.Context, options tuskless.Options) (tuskless.Result, error) {
	options.Input.Recursive, p.Cached = true, options.Cache != ""
	if watch := options.Watch; p.Take > 0 && watch != nil {
		options.Watch = func(event progress.Event) { // a sample is how take reads only a little
			if warning, ok := event.(progress.Warning); !ok || !strings.HasPrefix(warning.Text, "this is a sample") {
				watch(event)
			}
		}
	}
	if p.Output == "" && options.Launcher != nil { // the tasks meet beside the output
		folder, err := options.Storage.Abs(cmp.Or(p.Work, ".") + "/tuskless-" + rand.Text())
		if err != nil {
			return tuskless.Result{}, err
		}
		defer func() { _ = options.Storage.Remove(context.WithoutCancel(ctx), folder) }()
		p.Output = folder
	}
	result, err := pipeline.Run(ctx, p, options)
	if e, ok := errors.AsType[*Exception](err); ok && e.Pickled != nil {
		err = errors.Join(err, reply(exceptionFrame, e.Pickled))
	}
	if p.Action == "collect" || p.Action == "count" {
		result.Output = ""
	}
	return result, err
}
