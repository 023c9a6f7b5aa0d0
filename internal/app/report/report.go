// Package report writes one self-contained HTML page about a run.
package report

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/docker/go-units"

	"example.com/tuskless"
	"example.com/tuskless/internal/app/timeline"
	"example.com/tuskless/progress"
)

//go:embed page.html
var pageTemplate string

// A Recorder takes in a run's events, and writes its page at the end.
type Recorder struct {
	path  string
	began time.Time
	told  timeline.Jobs
	jobs  []*job
}

// New returns a recorder for the file at path.
func New(path string) *Recorder {
	return &Recorder{path: path, began: time.Now()}
}

// A job is the events of one job of the run.
type job struct {
	*timeline.Job
	finished []progress.Finished
	failures []*progress.Failure
	runError error // what ended the run, in this job or another
}

// Event notes an event.
func (r *Recorder) Event(event progress.Event) {
	r.told.Note(event, time.Now())
	switch e := event.(type) {
	case progress.Started:
		r.jobs = append(r.jobs, &job{Job: r.told.Find(e.JobID)})
	case progress.Finished:
		j := r.jobOf(e.Attempt)
		j.finished = append(j.finished, e)
	case *progress.Failure:
		j := r.jobOf(e.Attempt)
		j.failures = append(j.failures, e)
	}
}

// jobOf allows for a driver that runs jobs side by side. A resumed task has an
// earlier run's id.
func (r *Recorder) jobOf(attempt progress.Attempt) *job {
	for _, j := range r.jobs {
		if j.ID == attempt.JobID {
			return j
		}
	}
	return r.jobs[len(r.jobs)-1]
}

// Write writes the page, unless [CheckFile] now refuses its place.
func (r *Recorder) Write(result tuskless.Result, failure error) error {
	var page bytes.Buffer
	err := cmp.Or(r.render(&page, result, failure), CheckFile(r.path))
	if err == nil {
		err = os.WriteFile(r.path, page.Bytes(), 0o666)
	}
	if err != nil {
		return fmt.Errorf("the report is not written: %w", err)
	}
	return nil
}

type counter struct {
	Group, Name string
	Amount      int64
}

func (r *Recorder) render(w io.Writer, result tuskless.Result, failure error) error {
	page, err := template.New("").Funcs(template.FuncMap{"number": number, "size": size, "text": visible}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	for _, j := range r.jobs {
		j.runError = failure
	}
	var counters []counter
	for _, name := range result.Counters.Names() {
		counters = append(counters, counter{name.Group, name.Counter, result.Counters[name]})
	}
	return page.Execute(w, map[string]any{
		"Jobs": r.jobs, "Result": result, "Failure": failure, "Counters": counters,
		"Began": r.began.Format(time.DateTime), "Took": rounded(time.Since(r.began)),
	})
}

func rounded(d time.Duration) time.Duration {
	if d < 10*time.Second {
		return d.Round(time.Millisecond)
	}
	return d.Round(time.Second)
}

func size(bytes int64) string { return units.HumanSizeWithPrecision(float64(bytes), 3) }

// number groups digits by three.
func number(n int64) string {
	text := strconv.FormatInt(n, 10)
	for at := len(text) - 3; at > 0 && text[at-1] != '-'; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// visible spells out the bytes that a page would hide or mangle.
func visible(text string) string {
	var shown strings.Builder
	for line := range strings.Lines(text) {
		line, ends := strings.CutSuffix(line, "\n")
		if strings.ContainsFunc(line, func(r rune) bool { return r == unicode.ReplacementChar || r != '\t' && !unicode.IsGraphic(r) }) {
			line = strconv.QuoteToGraphic(line)
		}
		if shown.WriteString(line); ends {
			shown.WriteByte('\n')
		}
	}
	return shown.String()
}
