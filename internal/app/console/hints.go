package console

import (
	"fmt"
	"slices"
	"time"

	"example.com/tuskless/internal/app/timeline"
	"example.com/tuskless/progress"
)

// worthAHint is how long a stage must take before advice on it is of use.
const worthAHint = 3 * time.Second

// hints returns what the user could do to speed up a job that has ended.
func hints(job *timeline.Job) (hints []string) {
	for _, s := range job.Stages {
		hint := ""
		if s.ReadsFiles() {
			hint = mapHint(job, s)
		} else if s.Stage == progress.Reduce {
			hint = reduceHint(job, s)
		}
		if hint != "" && s.Worked >= worthAHint && !slices.Contains(hints, hint) {
			hints = append(hints, hint)
		}
	}
	return hints
}

func mapHint(job *timeline.Job, s *timeline.Stage) string {
	const manyFiles, tiny = 1000, 1 << 20
	switch {
	case s.Tasks <= job.Threads/2:
		return fmt.Sprintf("%d threads had only %s; try -D mapreduce.job.maps=%d, and see `tuskless splits` for files that cannot be cut",
			job.Threads, count(s.Tasks, "map task"), job.Threads)
	case s.Files >= manyFiles && s.Tasks >= s.Files && s.Bytes/int64(s.Files) < tiny && s.KeepsSplits:
		return fmt.Sprintf("each of %d small files started a mapper; -inputformat CombineTextInputFormat, or input.Combine in Go, packs any but CSV and TSV", s.Files)
	}
	return ""
}

func reduceHint(job *timeline.Job, s *timeline.Stage) string {
	all, most := s.Counters[progress.ReduceInputRecords], s.Busiest.Counters[progress.ReduceInputRecords]
	switch {
	case s.SharesPartitions:
	case s.Tasks == 1 && job.Threads > 1 && s.Worked > job.Stage(progress.Map).Worked:
		return fmt.Sprintf("one reducer took most of the time; try -D mapreduce.job.reduces=%d", job.Threads)
	case s.Tasks > 1 && float64(most) > float64(all)*max(0.5, 1.6/float64(s.Tasks)):
		hint := fmt.Sprintf("%s got %d%% of the records", s.Busiest.Attempt.Task, 100*most/all)
		if keys := s.Busiest.Heaviest; len(keys) > 0 && keys[0].Records > most/4 {
			return fmt.Sprintf("%s, %d of them for the key %.80q; a combiner would shrink that", hint, keys[0].Records, keys[0].Key)
		}
		return hint + "; partition by more of the key"
	}
	return ""
}
