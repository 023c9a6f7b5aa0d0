package jobs

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/internal/testkit/short"
	"example.com/tuskless/progress"
)

func joinedRows(left, right *testTable, on Matching) (rows []testRow) {
	for _, l := range left.rows {
		key, before := valuesOf(l, on.Left), len(rows)
		for _, r := range right.rows {
			if slices.Contains(key, "") || !slices.Equal(key, valuesOf(r, on.Right)) {
				continue
			}
			joined := maps.Clone(l)
			for name, value := range r {
				if slices.Contains(on.Right, name) {
					continue
				} else if slices.Contains(left.columns, name) {
					name += "_right"
				}
				joined[name] = value
			}
			rows = append(rows, joined)
		}
		if on.KeepLeft && len(rows) == before {
			rows = append(rows, l)
		}
	}
	return rows
}

// A joinPlan is told by the stages that run.
type joinPlan struct{ shufflesLeftKeys, matchesInRightOrder bool }

var joinPlans = map[string]joinPlan{"right broadcast": {}, "left keys broadcast": {true, true}, "shuffle": {true, false}}

// steerJoin adds what gives no rows, so that a join with 64 MiB takes a plan.
func (t trial) steerJoin(plan string, left, right *testTable) {
	blanks := func(kibibytes int) string { return strings.Repeat(strings.Repeat(" ", 1023)+"\n", kibibytes) }
	var leftFile, rightFile string
	switch plan {
	case "right broadcast":
		leftFile = blanks(20)
	case "left keys broadcast":
		rightFile = blanks(80)
	default:
		leftFile = blanks(4400)
		rightFile = strings.Repeat(`{"j":-99,"s":"none","id":"`+strings.Repeat(".", 100<<10)+"\"}\n", 84)
	}
	t.write(left.folder+"/z.jsonl", leftFile)
	t.write(right.folder+"/z.jsonl", rightFile)
}

// runJoin checks that the job takes the plan.
func (t trial) runJoin(plan string, job tuskless.Driver, options tuskless.Options, left, right *testTable) tuskless.Result {
	t.Helper()
	var took joinPlan
	var stages []string
	options.Watch = func(event progress.Event) {
		if started, ok := event.(progress.StageStarted); ok {
			stages = append(stages, string(started.Stage))
		}
	}
	result := t.run(job, options, left.folder, right.folder)
	all := strings.Join(stages, "\n")
	took.shufflesLeftKeys = strings.Contains(all, "read the left keys")
	took.matchesInRightOrder = !strings.Contains(all, "read the right")
	if took != joinPlans[plan] {
		t.Errorf("the plan is not %q:\n%s", plan, all)
	}
	return result
}

func TestEachPlanOfJoinAgreesWithNestedLoops(t *testing.T) {
	short.Skip(t)
	onTrials(t, func(t trial) {
		left, right := t.newTable("left", 100, "id", "k", "n", "s"), t.newTable("right", 60, "id", "j", "s")
		on := oneOf(t, Matching{Left: []string{"k"}, Right: []string{"j"}}, Matching{Left: []string{"s", "k"}, Right: []string{"s", "j"}},
			Matching{Left: []string{"n"}, Right: []string{"j"}}, Matching{Left: []string{"s"}, Right: []string{"s"}},
			Matching{Left: []string{"k", "n"}, Right: []string{"j", "j"}})
		on.KeepLeft = t.IntN(2) == 0
		rows := t.outputFor(left, right)
		if rows.Printed = true; right.hasCSV && rows.To != "jsonl" { // the rows that steer have types
			rows.To = "csv"
		}
		var first string
		for _, plan := range slices.Sorted(maps.Keys(joinPlans)) {
			t.steerJoin(plan, left, right)
			options := t.options()
			if options.Memory = 64 << 20; options.Input.MaxSplit > 0 && plan == "shuffle" {
				options.Input.MaxSplit += 50 << 10
			}
			t.runJoin(plan, Join(rows, on), options, left, right)
			t.wantRows(joinedRows(left, right, on), plan, on, left.formats, right.formats, rows.To)
			if first == "" {
				first = t.parts("/out")
			} else if t.parts("/out") != first {
				t.Errorf("the bytes of %q differ", plan)
			}
		}
	})
}
