package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
)

// A report is the raw results, as they are saved.
type report struct {
	variant
	Platform string      `json:"platform"`
	Go       string      `json:"go"`
	Threads  int         `json:"threads"`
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
	Version    string    `json:"version,omitempty"`
	Command    string    `json:"command"`
	Rival      bool      `json:"rival,omitempty"`
	Target     float64   `json:"target,omitempty"`
	Seconds    []float64 `json:"seconds"`
	CPUSeconds []float64 `json:"cpuSeconds"`
	PeakBytes  []int64   `json:"peakBytes"`
}

// loadReport returns the results saved at path, or an empty report.
func loadReport(path string, v variant) (report, error) {
	r := report{variant: v, Platform: runtime.GOOS + "/" + runtime.GOARCH, Go: runtime.Version(), Threads: runtime.GOMAXPROCS(0)}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	}
	var saved report
	if err := cmp.Or(err, json.Unmarshal(data, &saved)); err != nil {
		return r, fmt.Errorf("%s: %w", path, err)
	}
	if saved.variant != v || saved.Go != r.Go || saved.Threads != r.Threads {
		return r, fmt.Errorf("%s is from another seed, scale, Go or number of threads: remove it, or give -json", path)
	}
	return saved, nil
}

// row returns a row's result, unless it has none or has failed.
func (r report) row(name string) (rowResult, bool) {
	for _, row := range r.Rows {
		if row.Name == name {
			return row, row.Error == ""
		}
	}
	return rowResult{}, false
}

// add puts a result in the place of the row's earlier one, and saves the report.
func (r *report) add(result rowResult, path string) error {
	r.Rows = append(slices.DeleteFunc(r.Rows, func(old rowResult) bool { return old.Name == result.Name }), result)
	data, err := json.MarshalIndent(r, "", "\t")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(data, '\n'), 0o666)
}

// rivals returns the row's rivals, the fastest first.
func (r rowResult) rivals() []toolResult {
	rivals := slices.DeleteFunc(slices.Clone(r.Tools), func(t toolResult) bool { return !t.Rival })
	slices.SortStableFunc(rivals, func(a, b toolResult) int { return cmp.Compare(a.median(), b.median()) })
	return rivals
}

func (r rowResult) slowerRivals() []toolResult {
	rivals := r.rivals()
	return rivals[min(1, len(rivals)):]
}

// judged returns the peers that are held to their targets: the fastest rival, then all that are no rivals.
func (r rowResult) judged() []toolResult {
	rivals := r.rivals()
	return append(rivals[:min(1, len(rivals))], slices.DeleteFunc(slices.Clone(r.Tools[1:]), func(t toolResult) bool { return t.Rival })...)
}

// ratio is a peer's time over ours.
func (r rowResult) ratio(peer toolResult) float64 { return peer.median() / r.Tools[0].median() }

func (r rowResult) misses(peer toolResult) bool { return r.ratio(peer) < peer.Target }

func (r rowResult) verdict() string {
	if r.Error != "" {
		return "FAILED"
	}
	verdict := []string{"checked"}
	for _, peer := range r.judged() {
		verdict = append(verdict, fmt.Sprintf("%.2f × %s", r.ratio(peer), peer.Name))
	}
	return strings.Join(verdict, "; ")
}

func (t toolResult) peak() int64 { return slices.Max(t.PeakBytes) }

func (t toolResult) median() float64 { return median(t.Seconds) }

// spread gives the least and the most seconds.
func (t toolResult) spread() string {
	if len(t.Seconds) == 1 {
		return "one run"
	}
	return fmt.Sprintf("%.3g–%.3g", slices.Min(t.Seconds), slices.Max(t.Seconds))
}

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

func printTable(w io.Writer, rows []rowResult) error {
	lines := []string{"row\tinput\ttool\tseconds\tspread\tCPU\tpeak MiB\tratio\ttarget\tverdict"}
	for _, row := range rows {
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
		return []string{fmt.Sprintf("%s\t%s\t\t\t\t\t\t\t\tFAILED", r.Name, r.Input)}
	}
	ours, limit := r.Tools[0], ""
	if r.MaxPeak > 0 {
		limit = mebibytes(r.MaxPeak) + " MiB"
	}
	lines := []string{fmt.Sprintf("%s\t%s\t%s\t\t%s\tchecked", r.Name, r.Input, ours.cells(), limit)}
	for _, peer := range r.judged() {
		verdict := "met"
		if r.misses(peer) {
			verdict = "MISSED"
		}
		lines = append(lines, fmt.Sprintf("\t\t%s\t%.2f\t%.2f\t%s", peer.cells(), r.ratio(peer), peer.Target, verdict))
	}
	for _, peer := range r.slowerRivals() {
		lines = append(lines, fmt.Sprintf("\t\t%s\t%.2f\t\t", peer.cells(), r.ratio(peer)))
	}
	return lines
}

func (t toolResult) cells() string {
	return fmt.Sprintf("%s\t%.3f\t%s\t%.2f\t%s", t.Name, t.median(), t.spread(), median(t.CPUSeconds), mebibytes(t.peak()))
}

func mebibytes(size int64) string { return fmt.Sprintf("%.1f", float64(size)/mebibyte) }
