package streaming_test

import (
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/cluster"
)

func TestRowsOnWorkers(t *testing.T) {
	const asObjects = `awk -F, 'NR == 1 { name = $2; next } { printf "{\"%s%s\": %s}\n", name, $1, $2 }'`
	script := write(t, t.TempDir()+"/objects.sh", asObjects, 0o644)
	for _, launcher := range []cluster.Launcher{nil, cluster.Processes{}} {
		job := trial{input: "id,n\n1,1000\n2,2000\n", options: tuskless.Options{Launcher: launcher}}
		job.run(t.Context(), t, "-inputformat", "csv", "-Dmapred.max.split.size=10", "-file", script,
			"-mapper", "sh objects.sh", "-reducer", "NONE", "-outputformat", "csv").want(t, "n1,n2\n1000,\n", "n1,n2\n,2000\n")
	}
}
