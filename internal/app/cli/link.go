package cli

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/tuskless/internal/app/command"
	"example.com/tuskless/internal/hadoop/glob"
	"example.com/tuskless/internal/hadoop/settings"
	"example.com/tuskless/internal/store/linked"
	"example.com/tuskless/storage"
	"example.com/tuskless/streaming"
)

const defaultFS = "fs.defaultFS"

func linkCommand() command.Command {
	flags := new(flag.FlagSet)
	local := flags.Bool("local", false, "take paths with no scheme as local, not as in the folder's own store")
	return command.Command{
		Name: "link", Summary: "set up a folder that stands in for Hadoop", Usage: "DIR", Flags: flags,
		Example: "tuskless link hadoop\nhadoop/bin/hadoop version",
		Details: "Links hadoop, hdfs, mapred and yarn in DIR/bin to this binary, makes an empty Streaming jar,\n" +
			`and prints what to export: eval "$(tuskless link DIR)"` + "\n" +
			"Under those names, DIR/tuskless-store stands in for HDFS.",
		Run: func(_ context.Context, operands []string) error {
			if len(operands) != 1 || operands[0] == "" {
				return command.Usagef("one folder is needed")
			}
			home, err := storage.Local{}.Abs(operands[0])
			if err != nil {
				return err
			}
			if strings.Contains(home, ":") {
				return command.Usagef("%s cannot go on PATH: it has a colon", home)
			}
			folder := linked.Folder(home)
			if err := folder.Link(hadoopNames(), "hadoop-streaming-"+hadoopVersion+".jar"); err != nil {
				return err
			}
			if err := folder.SetLocal(*local); err != nil {
				return err
			}
			_, err = fmt.Printf("export HADOOP_HOME=%s\nexport PATH=\"$HADOOP_HOME/bin:$PATH\"\n", shellQuote(home))
			return err
		},
	}
}

func shellQuote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// storeSettings returns what makes the linked folder's store the default one.
// That is nothing if values name another, or if there is no such store.
func (as identity) storeSettings(values settings.Values) settings.Values {
	if as == asTuskless || values.String(defaultFS, "") != "" {
		return nil
	}
	if folder, found := linked.Find(os.Args[0]); found {
		if store, used := folder.Store(); used {
			return settings.Values{defaultFS: linked.Root + "/", linked.Setting: store}
		}
	}
	return nil
}

// refuseStorePaths refuses a job for a cluster that has a path in the linked
// folder's store. The cluster's engine would look for it in its own HDFS.
func refuseStorePaths(job *streaming.Command, values settings.Values) error {
	stores := storage.NewMux(values)
	defer stores.Close()
	paths := []string{job.Output}
	for _, list := range job.Inputs {
		paths = append(paths, glob.SplitList(list)...)
	}
	for _, file := range job.Files {
		if file.InDefaultFS || strings.HasPrefix(strings.ToLower(file.Path), "hdfs:/") {
			paths = append(paths, file.Path)
		}
	}
	for _, path := range paths {
		// The job itself reports a path that is malformed, and refuses standard input.
		if uri, _ := stores.Abs(path); path != "-" && strings.HasPrefix(uri, linked.Root+"/") {
			return &streaming.UsageError{Option: "--on", Err: fmt.Errorf("%s is in the linked folder's store, which a cluster cannot reach. "+
				"Give a file:// path on a shared disk, or set %s", path, defaultFS)}
		}
	}
	return nil
}

// hintAtLocalInput adds advice to the error of a job that missed an input in the
// linked folder's store, if the local disk has one of that name.
func hintAtLocalInput(ctx context.Context, err error, inputs []string, values settings.Values) error {
	stores := storage.NewMux(values)
	defer stores.Close()
	matches := func(fsys storage.FS, pattern string) bool {
		matched, _ := glob.Find(ctx, fsys, pattern)
		return len(matched) > 0
	}
	for _, list := range inputs {
		patterns := glob.SplitList(list)
		if i := slices.IndexFunc(patterns, func(p string) bool { return matches(storage.Local{}, p) && !matches(stores, p) }); i >= 0 {
			return fmt.Errorf("%w\n%s is on the local disk, but a path with no scheme is in the linked folder's store. "+
				"Copy it there with hadoop fs -put, or make such paths local: tuskless link --local %s",
				err, patterns[i], shellQuote(filepath.Dir(values[linked.Setting])))
		}
	}
	return err
}
