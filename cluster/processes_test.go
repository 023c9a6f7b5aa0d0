package cluster_test

import (
	"os"
	"testing"

	"example.com/tuskless/cluster"
)

func TestProcessesKeepToTheLowerLimit(t *testing.T) {
	for _, c := range []struct{ limit, maxRunning int }{{4, 1}, {1, 4}, {1, 0}, {0, 1}} {
		t.Chdir(t.TempDir())
		// A task fails if another is running.
		const alone = `mkdir running && sleep 0.03 && rmdir running && touch "$0"`
		stage := cluster.Stage{Program: "sh", Args: []string{"-c", alone}, Tasks: []int{0, 1, 2}, MaxRunning: c.maxRunning}
		if err := (cluster.Processes{Limit: c.limit}).Launch(t.Context(), stage); err != nil {
			t.Errorf("%+v: %v", c, err)
		}
		if ran, err := os.ReadDir("."); len(ran) != len(stage.Tasks) {
			t.Errorf("%+v: the tasks left %v (%v)", c, ran, err)
		}
	}
}
