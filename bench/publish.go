package main

import (
	"errors"
	"fmt"
	"html"
	"os"
	"slices"
	"strings"
)

// The page's table lies between two of these.
const tableMark = "<!-- bench/run -publish -->\n"

// publish rewrites the figures on the performance page, and draws its chart.
func (r report) publish(page, chart string) error {
	var rows []rowResult
	var missing []string
	for _, row := range allRows() {
		if result, ok := r.row(row.name); ok {
			rows = append(rows, result)
		} else if result.Error != "" {
			return fmt.Errorf("%s has failed: %s", row.name, result.Error)
		} else {
			missing = append(missing, "`"+row.name+"`")
		}
	}
	if r.Rows = rows; len(rows) == 0 {
		return fmt.Errorf("no results are saved for seed %d", r.Seed)
	}
	text, err := os.ReadFile(page)
	if err != nil {
		return err
	}
	pieces := strings.Split(string(text), tableMark)
	if len(pieces) != 3 {
		return fmt.Errorf("%s needs two lines %q", page, tableMark)
	}
	pieces[1] = r.markdown()
	if len(missing) > 0 {
		pieces[1] += "- Not measured: " + strings.Join(missing, ", ") + ".\n"
	}
	return errors.Join(
		os.WriteFile(page, []byte(strings.Join(pieces, tableMark)), 0o666),
		os.WriteFile(chart, []byte(r.chart()), 0o666))
}

func (r report) markdown() string {
	var table strings.Builder
	table.WriteString("| Row | Input | Our s | Our MiB | Peer | Its s | Its MiB | Ratio | Target | Slower peers, s |\n" + strings.Repeat("| --- ", 10) + "|\n")
	figures := func(t toolResult) string {
		return fmt.Sprintf("%.3g (%s) | %d", t.median(), t.spread(), t.peak()/mebibyte)
	}
	var serial, versions []string
	for _, row := range r.Rows {
		start := fmt.Sprintf("| `%s` | %s | %s", row.Name, row.Input, figures(row.Tools[0]))
		if len(row.Tools) == 1 {
			table.WriteString(start + " | | | | | | |\n")
		}
		var slower []string
		for _, peer := range row.slowerRivals() {
			slower = append(slower, fmt.Sprintf("%s %.3g", peer.Name, peer.median()))
		}
		for _, peer := range row.judged() {
			verdict := ""
			if row.misses(peer) {
				verdict = ", **missed**"
			}
			fmt.Fprintf(&table, "%s | %s | %s | %.3g | %.3g%s | %s |\n", start, strings.ReplaceAll(peer.Name, "|", `\|`),
				figures(peer), row.ratio(peer), peer.Target, verdict, strings.Join(slower, ", "))
			start, slower = "| | | |", nil
			if peer.Name == oneThread("").name {
				serial = append(serial, fmt.Sprintf("`%s` %.1f%%", row.Name, 100*row.Tools[0].serialShare(r.Threads)))
			}
		}
		for _, tool := range row.Tools {
			program, _, _ := strings.Cut(tool.Name, " ")
			if version := program + " " + tool.Version; tool.Version != "" && !slices.Contains(versions, version) {
				versions = append(versions, version)
			}
		}
	}
	return fmt.Sprintf("%s\n- Seed %d, on %d threads of %s, with %s.\n- Peers: %s.\n- Serial share: %s.\n",
		&table, r.Seed, r.Threads, r.Platform, strings.Replace(r.Go, "go", "Go ", 1), strings.Join(versions, ", "), strings.Join(serial, ", "))
}

// chart has a bar for each row's fastest rival.
func (r report) chart() string {
	const left, unit, step = 290, 60.0, 22
	var bars strings.Builder
	y, longest := 40, 1.0
	for _, row := range r.Rows {
		rivals := row.rivals()
		if len(rivals) == 0 {
			continue
		}
		best, ratio := rivals[0], row.ratio(rivals[0])
		fmt.Fprintf(&bars, `<text x="%d" y="%d" text-anchor="end">%s, against %s</text>`+
			`<rect x="%d" y="%d" width="%.0f" height="16" fill="#2a7ab0"/><text x="%.0f" y="%d">%.1f ×</text>`+"\n",
			left-8, y+13, row.Name, html.EscapeString(best.Name), left, y, ratio*unit, left+max(ratio, 1)*unit+6, y+13, ratio)
		y, longest = y+step, max(longest, ratio)
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%d" font-family="sans-serif" font-size="13">
<rect width="100%%" height="100%%" fill="white"/>
<text x="10" y="22" font-weight="bold">Times as fast as the fastest peer, on %d cores</text>
%s<path d="M%.0f 34V%d" stroke="black" stroke-dasharray="3"/>
</svg>
`, left+longest*unit+70, y+10, r.Threads, &bars, left+unit, y)
}
