package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
)

// A report is the raw results, as they are saved.
type report struct {
	Platform string      `json:"platform"`
	Go       string      `json:"go"`
	Threads  int         `json:"threads"`
	Scale    float64     `json:"scale"`
	Rows     []rowResult `json:"rows"`
}

type rowResult struct {
	Name    string       `json:"name"`
	Input   string       `json:"input"`
	MaxPeak int64        `json:"maxPeakBytes,omitempty"`
	Tools   []toolResult `json:"tools"` // ours, then the peers
	Error   string       `json:"error,omitempty"`
}

// A toolResult has a time and a peak for each run.
type toolResult struct {
	Name       string    `json:"name"`
	Command    string    `json:"command"`
	Target     float64   `json:"target,omitempty"`
	Seconds    []float64 `json:"seconds"`
	CPUSeconds []float64 `json:"cpuSeconds"`
	PeakBytes  []int64   `json:"peakBytes"`
	// Disturbed has the seconds of runs that were made again. Their peaks count.
	Disturbed []float64 `json:"disturbedSeconds,omitempty"`
}

func newReport(scale float64) report {
	return report{
		Platform: runtime.GOOS + "/" + runtime.GOARCH, Go: runtime.Version(),
		Threads: runtime.GOMAXPROCS(0), Scale: scale,
	}
}

func (t toolResult) peak() int64 { return slices.Max(t.PeakBytes) }

func (t toolResult) median() float64 { return median(t.Seconds) }

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// serialShare takes all time in which a core was idle, waits for the disk included,
// for work that only one core can do, and returns its share of all work.
func (t toolResult) serialShare(threads int) float64 {
	shares := make([]float64, len(t.Seconds))
	for i, cpu := range t.CPUSeconds {
		shares[i] = max(0, float64(threads)*t.Seconds[i]-cpu) / float64(max(threads-1, 1)) / cpu
	}
	return median(shares)
}

// save keeps the file's other rows, in the order of all rows.
func (r report) save(path string) (report, error) {
	var earlier report
	if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &earlier) == nil && earlier.Scale == r.Scale {
		found := slices.Concat(r.Rows, earlier.Rows)
		r.Rows = nil
		for _, row := range allRows() {
			if i := slices.IndexFunc(found, func(f rowResult) bool { return f.Name == row.name }); i >= 0 {
				r.Rows = append(r.Rows, found[i])
			}
		}
	}
	data, err := json.MarshalIndent(r, "", "\t")
	if err != nil {
		return r, err
	}
	return r, os.WriteFile(path, append(data, '\n'), 0o666)
}

func (r report) print(w io.Writer) error {
	lines := []string{"row\tinput\ttool\tseconds\tCPU\tpeak MiB\tratio\ttarget\tverdict"}
	for _, row := range r.Rows {
		lines = append(lines, row.table()...)
	}
	lines = append(lines, "", "Seconds are medians. A ratio is the peer's time over ours. A peak is that of the largest process.")
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	_, err := fmt.Fprintln(table, strings.Join(lines, "\n"))
	return cmp.Or(err, table.Flush())
}

// table returns a line of tab-separated cells for each tool.
func (r rowResult) table() []string {
	if r.Error != "" {
		return []string{fmt.Sprintf("%s\t%s\t\t\t\t\t\t\tFAILED", r.Name, r.Input)}
	}
	ours, limit := r.Tools[0], ""
	if r.MaxPeak > 0 {
		limit = mebibytes(r.MaxPeak) + " MiB"
	}
	lines := []string{fmt.Sprintf("%s\t%s\t%s\t\t%s\tchecked", r.Name, r.Input, ours.cells(), limit)}
	for _, peer := range r.Tools[1:] {
		ratio, verdict := peer.median()/ours.median(), "met"
		if ratio < peer.Target {
			verdict = "MISSED"
		}
		lines = append(lines, fmt.Sprintf("\t\t%s\t%.2f\t%.2f\t%s", peer.cells(), ratio, peer.Target, verdict))
	}
	return lines
}

func (t toolResult) cells() string {
	return fmt.Sprintf("%s\t%.3f\t%.2f\t%s", t.Name, t.median(), median(t.CPUSeconds), mebibytes(t.peak()))
}

func mebibytes(size int64) string { return fmt.Sprintf("%.1f", float64(size)/mebibyte) }
