package settings

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"example.com/tuskless"
	"example.com/tuskless/input"
	"example.com/tuskless/output"
	"example.com/tuskless/progress"
)

func apply(t *testing.T, assignments ...string) (options tuskless.Options, warnings []string, err error) {
	t.Helper()
	values := Values{}
	for _, assignment := range assignments {
		if err := values.Assign(assignment); err != nil {
			t.Fatal(err)
		}
	}
	options.Watch = func(event progress.Event) { warnings = append(warnings, event.(progress.Warning).Text) }
	err = values.Apply(&options)
	options.Watch = nil
	return options, warnings, err
}

func TestApply(t *testing.T) {
	type options = tuskless.Options
	type stage = tuskless.StageOptions
	for assignments, want := range map[string]options{
		"mapred.job.name=a=b":                           {Name: "a=b"},
		"mapreduce.job.reduces=2;mapred.reduce.tasks=3": {Reducers: 3},
		"mapred.reduce.tasks=3;mapreduce.job.reduces=0": {Reducers: tuskless.MapOnly},
		"mapreduce.job.reduces= 0x10 ":                  {Reducers: 16},
		"mapreduce.job.reduces=010":                     {Reducers: 10},
		"mapreduce.job.reduces=":                        {},
		"n=4;mapreduce.job.reduces=${n}":                {Reducers: 4},
		"mapred.task.timeout=1500":                      {Timeout: 1500 * time.Millisecond},
		"mapred.task.timeout=0":                         {Timeout: -1},
		"mapred.task.timeout=9223372036854775807":       {Timeout: -1},

		"mapred.min.split.size=128m":                             {Input: input.Settings{MinSplit: 128 << 20}},
		"mapred.max.split.size=9223372036854775807":              {Input: input.Settings{MaxSplit: 1<<63 - 1}},
		"fs.local.block.size=1.5KiB;mapred.map.tasks=7":          {Input: input.Settings{BlockSize: 1536, Maps: 7}},
		"mapred.input.dir.recursive=TRUE":                        {Input: input.Settings{Recursive: true}},
		"textinputformat.record.delimiter= \x01\n":               {Input: input.Settings{Delimiter: " \x01\n"}},
		"mapred.linerecordreader.maxlength=1k":                   {Input: input.Settings{MaxLine: 1024}},
		fileInput + "input.dir.nonrecursive.ignore.subdirs=true": {Input: input.Settings{SkipFolders: true}},

		"mapred.textoutputformat.separator=":                     {Output: output.Settings{NoSeparator: true}},
		"mapred.textoutputformat.separator= ":                    {Output: output.Settings{Separator: " "}},
		"mapreduce.fileoutputcommitter.marksuccessfuljobs=false": {Output: output.Settings{NoSuccessFile: true}},

		"mapred.map.max.attempts=2;mapreduce.job.running.map.limit=3":        {Map: stage{MaxAttempts: 2, MaxRunning: 3}},
		"mapred.max.reduce.failures.percent=5":                               {Reduce: stage{MaxFailedPercent: 5}},
		"mapreduce.map.memory.mb=-1;mapreduce.reduce.memory.mb=512":          {Reduce: stage{TaskMemory: 512 << 20}},
		"mapreduce.map.memory.mb=2g":                                         {Map: stage{TaskMemory: 2 << 30}},
		"mapred.output.compress=False;io.sort.mb=9;yarn.app.x=1;my.option=1": {},
	} {
		got, warnings, err := apply(t, strings.Split(assignments, ";")...)
		if got.Settings = nil; err != nil || warnings != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, warnings %q, error %v; want %+v", assignments, got, warnings, err, want)
		}
	}
}

func TestBadValuesAreNamed(t *testing.T) {
	for assignment, want := range map[string]string{
		"mapred.reduce.tasks=two":                       `mapreduce.job.reduces="two": want a whole number`,
		"mapreduce.job.reduces=-1":                      "from 0 to",
		"mapreduce.map.failures.maxpercent=101":         "from 0 to 100",
		"mapred.input.dir.recursive=yes":                `recursive="yes": want true or false`,
		"mapred.max.split.size=-5":                      "want a size",
		"mapred.max.split.size=99999999999999999999999": "want a size",
		"mapred.skip.reduce.max.skip.groups=1":          `mapreduce.reduce.skip.maxgroups="1": not supported`,
	} {
		_, _, err := apply(t, assignment)
		if _, ok := errors.AsType[*Error](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", assignment, err, want)
		}
	}
}

func TestJobReadsSettingsUnderEitherName(t *testing.T) {
	options, _, _ := apply(t, "mapred.job.name=${who}", "who=me")
	want := map[string]string{"mapred.job.name": "me", "mapreduce.job.name": "me", "who": "me"}
	if !reflect.DeepEqual(options.Settings, want) {
		t.Errorf("got %v, want %v", options.Settings, want)
	}
}

func TestNearMisses(t *testing.T) {
	for name, want := range map[string]string{
		"mapreduce.job.reducers":          "mapreduce.job.reduces",
		"mapred.reduce.task":              "mapred.reduce.tasks",
		"stream.map.input.ignorekey":      "stream.map.input.ignoreKey",
		"stream.num.reduce.output.fields": "stream.num.reduce.output.key.fields",
	} {
		if _, warnings, err := apply(t, name+"=1"); err != nil || len(warnings) != 1 || !strings.HasSuffix(warnings[0], want+"?") {
			t.Errorf("%s: got %q, %v; want a hint of %s", name, warnings, err, want)
		}
	}
}

func TestExpand(t *testing.T) {
	t.Setenv("SET", "x")
	t.Setenv("EMPTY", "")
	values := Values{"a": "<${b}>", "b": "1", "loop": "${loop}!", "mapreduce.job.name": "n"}
	for text, want := range map[string]string{
		"${a}${a} ${mapred.job.name}":                  "<1><1> n",
		"${nothing} {} ${ $b ${b":                      "${nothing} {} ${ $b ${b",
		"${loop}":                                      "${loop}!",
		"${env.SET} ${env.TUSKLESS_UNSET}":             "x ${env.TUSKLESS_UNSET}",
		"${env.EMPTY:-d}|${env.EMPTY-d}|${env.SET:-d}": "d||x",
		"${env.TUSKLESS_UNSET-a-b} ${env.EMPTY:-${b}}": "a-b 1",
	} {
		if got := values.Expand(text); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestRunawayExpansionIsRefused(t *testing.T) {
	var assignments []string
	for i := range 40 {
		assignments = append(assignments, fmt.Sprintf("v%d=${v%d}${v%[2]d}", i, i+1))
	}
	if _, _, err := apply(t, assignments...); err == nil || !strings.Contains(err.Error(), "references") {
		t.Errorf("got %v", err)
	}
}

func TestTableNamesEachSettingOnce(t *testing.T) {
	seen := map[string]bool{}
	for setting := range All() {
		if setting.About == "" || setting.Unless != nil && setting.Kind != Refused && setting.Kind != StreamingOnly {
			t.Errorf("bad row %+v", setting)
		}
		for _, name := range append([]string{setting.Name}, setting.Old...) {
			if seen[name] {
				t.Errorf("%s is listed twice", name)
			}
			seen[name] = true
		}
	}
}

func FuzzExpand(f *testing.F) {
	f.Add("${a}${b}", "${b}}", "${${a}}")
	f.Fuzz(func(t *testing.T, text, a, b string) {
		got := Values{"a": a, "b": b}.Expand(text)
		if !strings.Contains(text, "${") && got != text {
			t.Errorf("%q became %q", text, got)
		}
	})
}
