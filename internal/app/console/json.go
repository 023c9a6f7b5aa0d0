package console

import (
	"encoding/json"
	"io"
	"strings"
	"time"

	"example.com/tuskless"
	"example.com/tuskless/progress"
)

// JSON returns a printer that writes only the result, as one object.
func JSON(w io.Writer) Printer { return jsonPrinter{w, time.Now()} }

type jsonPrinter struct {
	w     io.Writer
	began time.Time
}

type jsonResult struct {
	Succeeded bool                        `json:"succeeded"`
	Error     string                      `json:"error,omitempty"`
	JobID     string                      `json:"jobId,omitempty"`
	Output    string                      `json:"output,omitempty"`
	Seconds   float64                     `json:"seconds"`
	Counters  map[string]map[string]int64 `json:"counters"` // by group and name
	Omitted   []string                    `json:"omitted,omitempty"`
}

func (jsonPrinter) Event(progress.Event) {}

func (p jsonPrinter) Finish(result tuskless.Result, err error) {
	out := jsonResult{Succeeded: err == nil, JobID: result.JobID, Seconds: time.Since(p.began).Seconds(), Counters: map[string]map[string]int64{}}
	if err != nil {
		out.Error = err.Error()
	} else {
		out.Output = result.Output
	}
	for name, amount := range result.Counters {
		group := name.Group
		if name.BuiltIn() {
			group = strings.TrimSpace(group) // Hadoop's end with a space
		}
		if out.Counters[group] == nil {
			out.Counters[group] = map[string]int64{}
		}
		out.Counters[group][name.Counter] += amount
	}
	for _, failure := range result.Omitted {
		out.Omitted = append(out.Omitted, failure.Error())
	}
	_ = json.NewEncoder(p.w).Encode(out) // the caller watches w for errors
}
