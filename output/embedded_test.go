package output_test

import (
	"testing"
	"time"

	"example.com/tuskless/output"
)

type login struct {
	time.Time
	User string
}

type labelled struct {
	time.Time
	Label string
}

func (l labelled) String() string { return l.Label + "@" + l.Format("15h") }

type tagged[T any] struct {
	time.Duration
	Tag T
}

func (t *tagged[T]) String() string { return "own " + t.Duration.String() }

func wantLine[K any](t *testing.T, key K, want string) {
	t.Helper()
	if got := string(output.Text[K, struct{}]{}.Appender(output.Settings{})(nil, key, struct{}{})); got != want+"\n" {
		t.Errorf("a %T is written as %q, want %q", key, got, want)
	}
}

func TestAnEmbeddedMethodHidesNoField(t *testing.T) {
	const stamp = "2024-05-01T12:00:00Z"
	noon := time.Date(2024, 5, 1, 12, 0, 0, 0, time.UTC)
	wantLine(t, login{noon, "ann"}, stamp+"\tann")
	wantLine(t, struct{ login }{login{noon, "ann"}}, stamp+"\tann")
	wantLine(t, struct{ time.Time }{noon}, stamp)
	wantLine(t, struct {
		*time.Time
		N int
	}{&noon, 3}, stamp+"\t3")
	wantLine(t, labelled{noon, "lunch"}, "lunch@12h")
	wantLine(t, tagged[int]{time.Second, 1}, "own 1s")
}
