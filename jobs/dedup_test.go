package jobs

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/format/catalog"
	"example.com/tuskless/progress"
)

func firstRows(rows []testRow, by ...string) (kept []testRow) {
	seen := map[string]bool{}
	for _, r := range rows {
		key := fmt.Sprintf("%q", r)
		if values := valuesOf(r, by); len(by) > 0 && strings.Join(values, "") == "" {
			key = ""
		} else if len(by) > 0 {
			key = fmt.Sprintf("%q", values)
		}
		if !seen[key] {
			kept, seen[key] = append(kept, r), key != ""
		}
	}
	return kept
}

func TestDedupKeepsTheFirstOfEachSet(t *testing.T) {
	onTrials(t, func(t trial) {
		columns, by := []string{"id", "k", "n", "s"}, oneOf(t, nil, nil, []string{"k"}, []string{"s"}, []string{"s", "n"})
		if by == nil {
			columns = []string{"k", "s"}
		}
		in := t.newTable("in", 400, columns...)
		want, rows := firstRows(in.rows, by...), t.outputFor(in)
		var log string
		for i := range 2 {
			counters := t.run(Dedup(rows, Sameness{By: by}), t.options(), in.folder).Counters
			t.wantRows(want, by, in.formats, rows.To)
			removed := len(in.rows) - len(want)
			if counters.Get("Dedup", "Removed rows") != int64(removed) || counters[progress.MapInputRecords] != int64(len(in.rows)) {
				t.Errorf("%d of %d rows are removed, but the counters are %v", removed, len(in.rows), counters)
			}
			if i == 0 {
				log = t.parts("/out/_logs/duplicates")
			}
			if again := t.parts("/out/_logs/duplicates"); again != log || strings.Count(log, "\n") != removed {
				t.Errorf("%d rows are removed, and the logs are\n%s\nand\n%s", removed, log, again)
			}
		}
	})
}

func TestDedupOfLinesNamesThePlaces(t *testing.T) {
	onTrials(t, func(t trial) {
		var want, log string
		firsts := map[string]string{}
		for i := range oneOf(t, 1, 3, 30) {
			file, text := fmt.Sprintf("/in/%02d", i), ""
			for range oneOf(t, 0, 1, t.IntN(60)) {
				line := strings.Repeat(oneOf(t, "a", "b\t", "\x00", "\xff", " "), oneOf(t, 0, 1, 2, 24, 25, 26, 40)) + "\n"
				if first, seen := firsts[line]; seen {
					log += fmt.Sprintf(`{"file":%q,"offset":%d,%s}`+"\n", file, len(text), first)
				} else {
					want, firsts[line] = want+line, fmt.Sprintf(`"kept_file":%q,"kept_offset":%d`, file, len(text))
				}
				text += line
			}
			t.write(file, text)
		}
		t.run(Dedup(catalog.Options{}, Sameness{}), t.options(), "/in")
		if got := t.parts("/out"); got != want {
			t.Errorf("the lines are %q, want %q", got, want)
		}
		if got := t.parts("/out/_logs/duplicates"); got != log {
			t.Errorf("the log is\n%s\nwant\n%s", got, log)
		}
	})
}

func TestDedupOfThousandsOfFiles(t *testing.T) {
	tr := newTrial(t)
	rows := tr.newRows(4200, []string{"k", "j"})
	for i := range rows {
		tr.write(fmt.Sprintf("/in/%02d/%02d.csv", i/100, i%100), asCSV([]string{"k", "j"}, rows[i:i+1]))
	}
	counters := tr.run(Dedup(catalog.Options{}, Sameness{}), tuskless.Options{}, "/in").Counters
	if tr.wantRows(firstRows(rows)); counters[progress.MapInputRecords] != int64(len(rows)) {
		t.Errorf("%d rows were read", counters[progress.MapInputRecords])
	}
}

func TestDedupRemovesNoRowThatDiffers(t *testing.T) {
	rows := []string{
		`{}`, `{"a":""}`, `{"a":0}`, `{"a":false}`, `{"a":"0"}`, `{"b":0}`, `{"a":[]}`, `{"a":{}}`, `{"a":"[]"}`, `{"a":[null]}`,
		`{"a":"x","b":"yz"}`, `{"a":"xy","b":"z"}`, `{"ax":"y"}`, `{"a":9007199254740992}`, `{"a":9007199254740993}`,
		`{"a":0.1}`, `{"a":0.10000000000000000001}`, `{"a":1e400}`, `{"a":1e401}`, `{"a":1e-400}`,
		`{"a":1e99999999999999999999}`, `{"a":2e99999999999999999999}`, `{"a":1e-99999999999999999999}`,
	}
	tr, text := newTrial(t), strings.Join(rows, "\n")+"\n"
	slices.Reverse(rows)
	tr.write("/in.jsonl", text+strings.Join(rows, "\n"))
	tr.run(Dedup(catalog.Options{}, Sameness{}), tr.options(), "/in.jsonl")
	if got := tr.parts("/out"); got != text {
		t.Errorf("the rows are\n%s\nwant\n%s", got, text)
	}
}
