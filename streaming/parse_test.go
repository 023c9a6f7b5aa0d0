package streaming

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"example.com/tuskless/internal/hadoop/settings"
)

func TestParse(t *testing.T) {
	got, err := Parse(strings.Split(`streamjob -fs x -jobconf a=1 -input x y,z -Da=2 -D mapred.reduce.tasks=7 --output "o" -output p -input w `+
		`-mapper bin/m -file bin/m n -reducer AGGREGATE -combiner --quiet -numReduceTasks 2 -files f#g,d/ -cmdenv k=v -verbose`, " "))
	want := &Command{
		Inputs: []string{"x", "y,z", "w"}, Output: "o",
		mapper: stepOption{scriptStep, "m"}, combiner: stepOption{scriptStep, "--quiet"}, reducer: stepOption{Kind: aggregateStep},
		Settings: settings.Values{"a": "1", "fs.defaultFS": "x", "mapreduce.job.reduces": "2"},
		Files:    []File{{Path: "bin/m", Name: "m"}, {Path: "n", Name: "n"}, {Path: "f", Name: "g"}, {Path: "d/", Name: "d"}},
		env:      []string{"k=v"}, Verbose: true,
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestSettingsStandForOptions(t *testing.T) {
	got, err := Parse(strings.Fields("-input i -output o -mapper m -Dmapred.mapper.class=a.M -Dmapred.reducer.class=a.R -Dtmparchives=a.zip"))
	if err != nil || got.mapper.Command != "m" || got.reducer != (stepOption{scriptStep, "a.R"}) || !reflect.DeepEqual(got.Files, []File{{Path: "a.zip", Name: "a.zip", Archive: true}}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestUsageErrors(t *testing.T) {
	for line, want := range map[string]string{
		"-output o":                             "-input: this option is required",
		"-input i":                              "-output: this option is required",
		"-input i -maper m":                     "-maper: unknown option",
		"-files a.py b.py":                      "b.py: this word belongs to no option; -files takes one list",
		"-mapper python m.py":                   "m.py: this word belongs to no option",
		"-mapper -reducer r":                    "-mapper: the value is missing",
		"-mapper ''":                            "-mapper: the command is empty",
		"-numReduceTasks -1":                    `-numReduceTasks: "-1" is not`,
		"-input=i":                              "-input: put a space",
		"-partitioner a.B":                      "-partitioner: unknown class",
		"dumptb x":                              "dumptb: this tool is not supported",
		"-input i -output o -conf /no/such.xml": "open /no/such.xml",
		"-D name":                               "-D: setting",
		"-cmdenv name":                          `-cmdenv: "name" is not`,
		"-files a#../b":                         `-files: "a#../b" is not`,
	} {
		_, err := Parse(strings.Fields(line))
		if usage, ok := errors.AsType[*UsageError](err); !ok || !strings.HasPrefix(usage.Error(), want) {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
	if _, err := Parse([]string{"-help"}); !errors.Is(err, ErrHelp) {
		t.Errorf("-help gave %v", err)
	}
	if !TakesValue("-mapper") || !TakesValue("--D") || TakesValue("-Da=b") || TakesValue("-verbose") || TakesValue("mapper") {
		t.Error("TakesValue is wrong")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`-input a b -output "o" -Dx=y -mapper m -file m -files a#b -reducer NONE`)
	f.Fuzz(func(t *testing.T, line string) {
		if strings.Contains(line, "-conf") || strings.Contains(line, "confspec") {
			t.Skip("it would read a file")
		}
		command, err := Parse(strings.Split(line, " "))
		if err != nil {
			if _, ok := errors.AsType[*UsageError](err); !ok && !errors.Is(err, ErrHelp) {
				t.Fatalf("got a %T", err)
			}
			return
		}
		for _, file := range command.Files {
			if file.Name == "" || file.Name == ".." || strings.Contains(file.Name, "/") {
				t.Fatalf("%q would land outside the task's directory", file.Name)
			}
		}
	})
}

func FuzzCutAtField(f *testing.F) {
	f.Add("a::b:::c", "::", uint8(1))
	f.Fuzz(func(t *testing.T, line, separator string, more uint8) {
		fields, wantKey, wantValue := int(more)+1, line, ""
		if parts := strings.SplitN(line, separator, fields+1); separator != "" && len(parts) > fields {
			wantKey, wantValue = strings.Join(parts[:fields], separator), parts[fields]
		}
		if key, value := cutAtField([]byte(line), []byte(separator), fields); string(key) != wantKey || string(value) != wantValue {
			t.Fatalf("got %q and %q", key, value)
		}
	})
}

func FuzzParseCounter(f *testing.F) {
	f.Add("counter: g,n,+5,, ")
	f.Fuzz(func(t *testing.T, text string) {
		group, name, amount, ok := parseCounter(text)
		if !ok {
			return
		}
		if g, n, a, ok := parseCounter(fmt.Sprintf("counter:%s,%s,%d", group, name, amount)); !ok || g != group || n != name || a != amount {
			t.Fatalf("%q, %q and %d do not read back", group, name, amount)
		}
	})
}
