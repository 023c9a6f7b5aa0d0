package taskdir

// A watcher watches nothing on macOS, so each check looks at every link.
type watcher struct{}

func (*watcher) start()                           {}
func (*watcher) close()                           {}
func (*watcher) add(string) bool                  { return false }
func (*watcher) touched() (map[string]bool, bool) { return nil, true }
