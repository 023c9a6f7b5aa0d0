package console

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/docker/go-units"

	"example.com/tuskless"
	"example.com/tuskless/internal/app/timeline"
	"example.com/tuskless/progress"
)

const (
	// A quick job never shows the view, and a slow one's figures can be read.
	liveAfter, redrawEvery = 300 * time.Millisecond, 200 * time.Millisecond
	barWidth               = 20
	// The view shows this many of a job's last stages.
	mostStages = 6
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
	l.lines = &plain{w: above{l}, program: program, began: time.Now(), now: func() time.Time { return l.now() }, ownProgress: true}
	return l
}

type live struct {
	Terminal
	lines *plain
	now   func() time.Time

	shown     int // lines
	drawn     time.Time
	mayAppear time.Time
}

func (l *live) Event(event progress.Event) {
	now := l.now()
	if _, starts := event.(progress.Started); starts {
		l.mayAppear = now.Add(liveAfter)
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
	job := l.lines.jobs[len(l.lines.jobs)-1]
	stages := job.Stages[max(0, len(job.Stages)-mostStages):]
	var view strings.Builder
	view.WriteString(l.erasure())
	if job.IsMapReduce() {
		for _, s := range stages {
			view.WriteString(l.line(fmt.Sprintf("%-*s", len(progress.Reduce), s.Stage), s.Share, barWidth, throughput(s, now)+pending(s, now)))
		}
	} else {
		for i, label := range stageLabels(stages, l.Width()-1-pipelineBarWidth-pipelineFiguresWidth) {
			view.WriteString(l.line(label, stages[i].Share, pipelineBarWidth, pipelineFigures(stages[i], now)))
		}
	}
	fmt.Fprint(l.Writer, view.String()) // in one write, which does not flicker
	l.shown, l.drawn = len(stages), now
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
func (l *live) line(label string, share float64, barWidth int, figures string) string {
	filled := int(share * float64(barWidth))
	done, rest := strings.Repeat("━", filled), strings.Repeat("·", barWidth-filled)
	label, figures = label+" ", fmt.Sprintf(" %3d%%%s", int(100*share), figures)
	room := l.Width() - 1 - columns(label) - barWidth
	if room < len(" 100%") {
		return clip(label+figures, l.Width()-1) + "\n"
	}
	if l.Colour {
		done = "\x1b[32m" + done + "\x1b[m"
	}
	return label + done + rest + clip(figures, room) + "\n"
}

// columns returns the most that text takes on a terminal. Only characters from U+1100 on can take two.
func columns(text string) (n int) {
	for _, r := range text {
		if n++; r >= 0x1100 {
			n++
		}
	}
	return n
}

// clip returns as much of text as fits in width columns.
func clip(text string, width int) string {
	for at, r := range text {
		if width -= columns(string(r)); width < 0 {
			return text[:at]
		}
	}
	return text
}

func throughput(s *timeline.Stage, now time.Time) string {
	taken, bytes := s.Took(now), s.Share*float64(s.Bytes)
	if s.Share == 0 || taken <= 0 {
		return ""
	}
	return fmt.Sprintf("  %s  %s/s", units.HumanSizeWithPrecision(bytes, 3), units.HumanSizeWithPrecision(bytes/taken.Seconds(), 3))
}

// pending tells the time that is left, and the retries.
func pending(s *timeline.Stage, now time.Time) (text string) {
	if taken := s.Took(now); s.Share > 0 && taken > time.Second {
		// A script may work long on input that it has been handed, so "0s left" could be false.
		if left := time.Duration(float64(taken) * (1/s.Share - 1)).Round(time.Second); left > 0 {
			text = fmt.Sprintf("  %v left", left)
		}
	}
	if s.Retries > 0 {
		text += fmt.Sprintf("  %d retried", s.Retries)
	}
	return text
}

// above writes lines where the view was.
type above struct{ view *live }

func (a above) Write(p []byte) (int, error) {
	a.view.erase()
	return a.view.Write(p)
}
