package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"example.com/tuskless"
	"example.com/tuskless/internal/secret"
	"example.com/tuskless/progress"
)

// Apply checks the values and stores them in options, leaving alone what they do
// not mention. Options.Settings gets all but storage secrets, expanded, under
// each of their names. Warnings go to Options.Watch. The error holds an [*Error]
// for each setting at fault.
func (v Values) Apply(options *tuskless.Options) error {
	a := applier{values: v}
	named := map[string]string{}
	maps.Copy(named, options.Settings)
	for _, name := range slices.Sorted(maps.Keys(v)) {
		if secret.OfStorage(name) {
			continue
		}
		value := a.check(name, options.Watch)
		named[name] = value
		for _, old := range OldNames(name) {
			named[old] = value
		}
	}
	options.Settings = named
	a.job(options)
	a.stage("map", &options.Map)
	a.stage("reduce", &options.Reduce)
	return errors.Join(a.errs...)
}

// An applier stores values in options, and collects what is wrong with them.
type applier struct {
	values Values
	errs   []error
}

// check returns the expanded value of a setting that is set.
func (a *applier) check(name string, watch func(progress.Event)) string {
	e := expansion{values: a.values}
	value := e.expand(a.values[name])
	if e.references > maxReferences {
		a.errs = append(a.errs, &Error{name, a.values[name], fmt.Errorf("over %d ${…} references", maxReferences)})
	}
	setting, known := describe(name)
	if known && setting.Kind == Refused && setting.matters(value) {
		a.errs = append(a.errs, &Error{name, value, fmt.Errorf("not supported (%s)", setting.About)})
	}
	if known && watch != nil && isSeparator(name) && len(value) > 1 && value[0] == '\\' {
		watch(progress.Warning{Text: fmt.Sprintf("%s is the %d characters %s, since a backslash escapes nothing there, as in Hadoop; "+
			"in bash, write $'%[3]s'", name, len(value), value)})
	}
	if !known && watch != nil {
		if likely := nearest(name); likely != "" {
			watch(progress.Warning{Text: fmt.Sprintf("setting %q is unknown; did you mean %s?", name, likely)})
		}
	}
	return value
}

func isSeparator(name string) bool {
	return strings.HasSuffix(name, ".separator") || strings.HasSuffix(name, ".delimiter")
}

// RefuseFormats returns an error for each [StreamingOnly] among the values.
func (v Values) RefuseFormats() error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(v)) {
		value := v.String(name, "")
		if setting, _ := describe(name); setting.Kind == StreamingOnly && setting.matters(value) {
			errs = append(errs, &Error{name, value, fmt.Errorf("only Streaming takes it (%s)", setting.About)})
		}
	}
	return errors.Join(errs...)
}

func (s Setting) matters(value string) bool {
	value = strings.TrimSpace(value)
	return value != "" &&
		!slices.ContainsFunc(s.Unless, func(harmless string) bool { return strings.EqualFold(harmless, value) })
}

func (a *applier) job(o *tuskless.Options) {
	o.Name = a.values.String("mapreduce.job.name", o.Name)
	if reducers, ok := read(a, "mapreduce.job.reduces", upTo(math.MaxInt32)); ok {
		o.Reducers = cmp.Or(reducers, tuskless.MapOnly)
	}
	if milliseconds, ok := read(a, "mapreduce.task.timeout", parseInt); ok {
		o.Timeout = -1
		if milliseconds > 0 && milliseconds < math.MaxInt64/int(time.Millisecond) {
			o.Timeout = time.Duration(milliseconds) * time.Millisecond
		}
	}
	if most, ok := read(a, "mapreduce.map.skip.maxrecords", upTo(math.MaxInt)); ok {
		o.SkipBadRecords = most > 0
	}

	store(a, &o.Input.Recursive, fileInput+"input.dir.recursive", parseBool)
	store(a, &o.Input.SkipFolders, fileInput+"input.dir.nonrecursive.ignore.subdirs", parseBool)
	store(a, &o.Input.MinSplit, fileInput+"split.minsize", ParseSize)
	store(a, &o.Input.MaxSplit, fileInput+"split.maxsize", ParseSize)
	store(a, &o.Input.BlockSize, "fs.local.block.size", ParseSize)
	store(a, &o.Input.Maps, "mapreduce.job.maps", upTo(math.MaxInt32))
	o.Input.Delimiter = a.values.String("textinputformat.record.delimiter", o.Input.Delimiter)
	if size, ok := read(a, "mapreduce.input.linerecordreader.line.maxlength", ParseSize); ok {
		o.Input.MaxLine = int(size)
	}

	if separator, ok := a.values.Lookup("mapreduce.output.textoutputformat.separator"); ok {
		o.Output.Separator, o.Output.NoSeparator = separator, separator == ""
	}
	if compress, ok := read(a, fileOutput+"compress", parseBool); compress {
		o.Output.Codec = cmp.Or(strings.TrimSpace(a.values.String(fileOutput+"compress.codec", "")), o.Output.Codec, "DefaultCodec")
	} else if ok {
		o.Output.Codec = ""
	}
	if mark, ok := read(a, "mapreduce.fileoutputcommitter.marksuccessfuljobs", parseBool); ok {
		o.Output.NoSuccessFile = !mark
	}
}

func (a *applier) stage(stage string, o *tuskless.StageOptions) {
	store(a, &o.MaxAttempts, "mapreduce."+stage+".maxattempts", upTo(math.MaxInt32))
	store(a, &o.MaxFailedPercent, "mapreduce."+stage+".failures.maxpercent", upTo(100))
	store(a, &o.TaskMemory, "mapreduce."+stage+".memory.mb", parseMegabytes)
	if limit, ok := read(a, "mapreduce.job.running."+stage+".limit", parseInt); ok {
		o.MaxRunning = max(limit, 0)
	}
}

// read returns a setting's value, if it has one that parses.
func read[T any](a *applier, name string, parse func(string) (T, error)) (value T, ok bool) {
	value, err := get(a.values, name, value, func(text string) (T, error) {
		ok = true
		return parse(text)
	})
	if err != nil {
		a.errs = append(a.errs, err)
	}
	return value, ok && err == nil
}

func store[T any](a *applier, field *T, name string, parse func(string) (T, error)) {
	if value, ok := read(a, name, parse); ok {
		*field = value
	}
}

func upTo(most int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := parseInt(text)
		if err != nil || n < 0 || n > most {
			return 0, fmt.Errorf("want a whole number from 0 to %d", most)
		}
		return n, nil
	}
}

// parseMegabytes returns bytes. Hadoop's default, -1, asks for no set amount.
func parseMegabytes(text string) (int64, error) {
	if n, err := parseInt(text); err == nil {
		return int64(min(max(n, 0), math.MaxInt32)) << 20, nil
	}
	return ParseSize(text)
}
