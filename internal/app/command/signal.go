package command

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// An Interrupt is the signal that stopped a command.
type Interrupt struct{ Signal syscall.Signal }

func (i Interrupt) Error() string { return fmt.Sprintf("stopped by a signal (%v)", i.Signal) }

// status is the exit status that a shell reports for the signal.
func (i Interrupt) status() int { return 128 + int(i.Signal) }

// runningJobs is held for reading by each job that has tasks to end and files to remove.
var runningJobs sync.RWMutex

// DelayExit keeps the first signal from ending the process until release is
// called. It is for work that heeds its context and must then clear up.
func DelayExit() (release func()) {
	runningJobs.RLock()
	return runningJobs.RUnlock
}

// UntilSignal returns a context that the first signal cancels, with an
// [Interrupt] as the cause. A later signal ends the process at once. Without
// one it ends within two seconds, unless a job is still clearing up.
func UntilSignal() (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		defer signal.Stop(signals)
		select {
		case received := <-signals:
			interrupt := Interrupt{received.(syscall.Signal)}
			cancel(interrupt)
			time.AfterFunc(1500*time.Millisecond, interrupt.exit)
			time.Sleep(time.Second) // timeout(1) sends its one signal twice
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

// exit ends a process that is stuck in a call which no context can cancel.
func (i Interrupt) exit() {
	runningJobs.Lock()
	time.Sleep(100 * time.Millisecond) // a job that has just ended exits in its own way
	os.Exit(i.status())
}

// SurviveClosedPipes makes a write to a closed standard output or error fail, where
// it would kill the process. Unlike an ignored signal, this does not pass to children.
func SurviveClosedPipes() (restore func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGPIPE)
	return func() { signal.Stop(signals) }
}
