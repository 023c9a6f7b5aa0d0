package console

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/docker/go-units"

	"example.com/tuskless/internal/app/timeline"
)

const (
	// A pipeline's stages have long names, so the live view gives them short bars.
	pipelineBarWidth     = 10
	pipelineFiguresWidth = len("  100%  128 tasks  12.5M records  420ms")
	minLabelWidth        = 12
)

// stageLabels returns labels of one width, which is at most mostWidth if that leaves anything to read.
func stageLabels(stages []*timeline.Stage, mostWidth int) (labels []string) {
	width := 0
	for _, s := range stages {
		number, step := timeline.SplitName(s.Stage)
		label := fmt.Sprintf("%2s %s", number, strings.ReplaceAll(printable(step), "\t", " "))
		labels, width = append(labels, label), max(width, columns(label))
	}
	width = min(width, max(mostWidth, minLabelWidth))
	for i, label := range labels {
		if columns(label) > width {
			label = clip(label, width-2) + ".."
		}
		labels[i] = label + strings.Repeat(" ", width-columns(label))
	}
	return labels
}

func pipelineFigures(s *timeline.Stage, now time.Time) string {
	if s.Ended.IsZero() {
		return "  " + count(s.Tasks, "task") + pending(s, now)
	}
	took := rounded(s.Took(now)).String()
	if s.Reused > 0 && s.Done == 0 {
		took = "reused"
	}
	records := count(s.RecordsIn(), "record")
	if s.RecordsIn() >= 10_000 {
		records = units.CustomSize("%.1f%s records", float64(s.RecordsIn()), 1000, []string{"", "k", "M", "G", "T"})
	}
	return fmt.Sprintf("  %s  %s  %s", count(s.Tasks, "task"), records, took)
}

// printSteps tells where the time of a slow pipeline went. The stages that a loop makes of one step share a line.
func printSteps(w io.Writer, job *timeline.Job) {
	type total struct {
		step          string
		stages, tasks int
		in, out       int64
		took          time.Duration
	}
	var totals []*total
	var took time.Duration
	byStep := map[string]*total{}
	for _, s := range job.Stages {
		_, step := timeline.SplitName(s.Stage)
		if byStep[step] == nil {
			byStep[step] = &total{step: step}
			totals = append(totals, byStep[step])
		}
		t := byStep[step]
		t.stages, t.tasks, t.in, t.out = t.stages+1, t.tasks+s.Tasks, t.in+s.RecordsIn(), t.out+s.RecordsOut()
		t.took, took = t.took+s.Took(s.Ended), took+s.Took(s.Ended)
	}
	if took < worthAHint {
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "time\tstages\ttasks\trecords in\tout\t  step")
	for _, t := range totals {
		fmt.Fprintf(table, "%v\t%d\t%d\t%d\t%d\t  %s\n", rounded(t.took), t.stages, t.tasks, t.in, t.out, printable(t.step))
	}
	_ = table.Flush() // as for the log's other lines
}
