package main

import (
	"cmp"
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
	text, err := os.ReadFile(page)
	if err != nil {
		return err
	}
	pieces := strings.Split(string(text), tableMark)
	if len(pieces) != 3 {
		return fmt.Errorf("%s needs two lines %q", page, tableMark)
	}
	pieces[1] = r.markdown()
	return errors.Join(
		os.WriteFile(page, []byte(strings.Join(pieces, tableMark)), 0o666),
		os.WriteFile(chart, []byte(r.chart()), 0o666))
}

func (r report) markdown() string {
	var text, serial strings.Builder
	text.WriteString("| Row | Input | Our s | Our MiB | Peer | Its s | Its MiB | Ratio | Target |\n" + strings.Repeat("| --- ", 9) + "|\n")
	figures := func(t toolResult) string { return fmt.Sprintf("%.3g | %d", t.median(), t.peak()/mebibyte) }
	var oursAgain, allAgain int
	for _, row := range r.Rows {
		ours := row.Tools[0]
		oursAgain += len(ours.Disturbed)
		for _, tool := range row.Tools {
			allAgain += len(tool.Disturbed)
		}
		start := fmt.Sprintf("| `%s` | %s | %s", row.Name, row.Input, figures(ours))
		if len(row.Tools) == 1 {
			text.WriteString(start + " | | | | | |\n")
		}
		for _, peer := range row.Tools[1:] {
			ratio, verdict := peer.median()/ours.median(), ""
			if ratio < peer.Target {
				verdict = ", **missed**"
			}
			fmt.Fprintf(&text, "%s | %s | %s | %.3g | %.3g%s |\n",
				start, strings.ReplaceAll(peer.Name, "|", `\|`), figures(peer), ratio, peer.Target, verdict)
			start = "| | | |"
			if peer.Name == oneThread("").name {
				fmt.Fprintf(&serial, ", `%s` %.1f%%", row.Name, 100*ours.serialShare(r.Threads))
			}
		}
	}
	return fmt.Sprintf("%s\nSerial share%s.\nDisturbed runs that were made again: %d of ours, %d of peers.\n",
		&text, strings.Replace(serial.String(), ",", ":", 1), oursAgain, allAgain-oursAgain)
}

// chart has a bar for each row's fastest peer among those that do the same job.
func (r report) chart() string {
	const left, unit, step = 290, 60.0, 22
	var bars strings.Builder
	y, longest := 40, 1.0
	for _, row := range r.Rows {
		rivals := slices.DeleteFunc(slices.Clone(row.Tools), func(t toolResult) bool {
			return t.Target < 1 || t.Name == "Hadoop" || strings.Contains(t.Name, "Tuskless")
		})
		if len(rivals) == 0 {
			continue
		}
		best := slices.MinFunc(rivals, func(a, b toolResult) int { return cmp.Compare(a.median(), b.median()) })
		ratio := best.median() / row.Tools[0].median()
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
