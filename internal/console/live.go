package console

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/docker/go-units"

	"example.com/tuskless"
	"example.com/tuskless/progress"
)

const (
	// A quick job never shows the view, and a slow one's figures can be read.
	liveAfter, redrawEvery = 300 * time.Millisecond, 200 * time.Millisecond
	barWidth               = 20
)

// A Terminal is where a live view is drawn.
type Terminal struct {
	io.Writer
	Width  func() int
	Colour bool
}

// Live returns a printer like [Plain] that keeps a view of the job below its lines.
func Live(terminal Terminal, program string) Printer {
	l := &live{Terminal: terminal, now: time.Now}
	l.lines = &plain{w: above{l}, program: program, began: time.Now(), ownProgress: true}
	return l
}

type live struct {
	Terminal
	lines Printer
	now   func() time.Time

	job       progress.Started
	stages    [2]stageView
	shown     int // lines
	drawn     time.Time
	mayAppear time.Time
}

type stageView struct {
	share        float64
	bytes        int64
	retries      int
	began, ended time.Time
}

func (l *live) stage(name progress.Stage) *stageView {
	if name == progress.Map {
		return &l.stages[0]
	}
	return &l.stages[1]
}

func (l *live) Event(event progress.Event) {
	now := l.now()
	switch e := event.(type) {
	case progress.Started:
		l.job, l.stages, l.mayAppear = e, [2]stageView{{bytes: e.Bytes, began: now}}, now.Add(liveAfter)
	case progress.Advanced:
		maps, reduces := &l.stages[0], &l.stages[1]
		if maps.share, reduces.share = e.Map, e.Reduce; e.Map == 1 && maps.ended.IsZero() {
			maps.ended, reduces.began = now, now
		}
	case progress.Finished:
		l.stages[1].bytes += e.Counters[progress.MaterializedBytes]
	case *progress.Failure:
		if !e.Final {
			l.stage(e.Attempt.Task.Stage).retries++
		}
	}
	l.lines.Event(event)
	if !l.mayAppear.IsZero() && now.After(l.mayAppear) && (l.shown == 0 || now.Sub(l.drawn) >= redrawEvery) {
		l.draw(now)
	}
}

func (l *live) Finish(result tuskless.Result, err error) {
	l.erase()
	l.lines.Finish(result, err)
}

func (l *live) draw(now time.Time) {
	view := []string{l.line(progress.Map, now)}
	if l.job.Reduces > 0 {
		view = append(view, l.line(progress.Reduce, now))
	}
	fmt.Fprint(l.Writer, l.erasure()+strings.Join(view, "\n")+"\n") // in one write, which does not flicker
	l.shown, l.drawn = len(view), now
}

func (l *live) erase() {
	if l.shown > 0 {
		fmt.Fprint(l.Writer, l.erasure())
	}
	l.shown = 0
}

// erasure also clears what is below the view, such as the echo of Ctrl-C.
func (l *live) erasure() string { return strings.Repeat("\x1b[A\r\x1b[J", l.shown) }

// line never wraps, which would spoil the count of lines to erase.
func (l *live) line(name progress.Stage, now time.Time) string {
	s := l.stage(name)
	filled := int(s.share * barWidth)
	done, rest := strings.Repeat("━", filled), strings.Repeat("·", barWidth-filled)
	label, figures := fmt.Sprintf("%-7s", name), fmt.Sprintf(" %3d%%%s", int(100*s.share), s.figures(now))
	room := l.Width() - 1 - len(label) - barWidth
	if room < len(" 100%") {
		return fmt.Sprintf("%.*s", max(l.Width()-1, 0), label+figures)
	}
	if l.Colour {
		done = "\x1b[32m" + done + "\x1b[m"
	}
	return fmt.Sprintf("%s%s%s%.*s", label, done, rest, room, figures)
}

func (s *stageView) figures(now time.Time) (text string) {
	if !s.ended.IsZero() {
		now = s.ended
	}
	if taken := now.Sub(s.began); !s.began.IsZero() && s.share > 0 && taken > 0 {
		bytes := s.share * float64(s.bytes)
		text = fmt.Sprintf("  %s  %s/s", units.HumanSizeWithPrecision(bytes, 3), units.HumanSizeWithPrecision(bytes/taken.Seconds(), 3))
		// A script may work long on input that it has been handed, so "0s left" could be false.
		if left := time.Duration(float64(taken) * (1/s.share - 1)).Round(time.Second); left > 0 && taken > time.Second {
			text += fmt.Sprintf("  %v left", left)
		}
	}
	if s.retries > 0 {
		text += fmt.Sprintf("  %d retried", s.retries)
	}
	return text
}

// above writes lines where the view was.
type above struct{ view *live }

func (a above) Write(p []byte) (int, error) {
	a.view.erase()
	return a.view.Write(p)
}
