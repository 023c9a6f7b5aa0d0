package streaming

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"example.com/tuskless"
	"example.com/tuskless/internal/hadoop/glob"
	"example.com/tuskless/internal/secret"
	"example.com/tuskless/progress"
	"example.com/tuskless/storage"
	"example.com/tuskless/streaming/internal/taskdir"
)

func (p *parser) takeFiles(list string) error    { return p.shipList(list, File{}) }
func (p *parser) takeArchives(list string) error { return p.shipList(list, File{Archive: true}) }

func (p *parser) takeCacheFiles(list string) error { return p.shipList(list, File{InDefaultFS: true}) }

func (p *parser) takeCacheArchives(list string) error {
	return p.shipList(list, File{Archive: true, InDefaultFS: true})
}

func (p *parser) takeFile(spec string) error {
	p.singleFiles = append(p.singleFiles, path.Clean(spec))
	source, name := cutName(spec)
	return p.ship(spec, File{Path: source, Name: name})
}

// cutName cuts path#name at the #, unless all of it is an existing path.
func cutName(spec string) (source, name string) {
	if isLocalPath(spec) {
		return spec, ""
	}
	source, name, _ = strings.Cut(spec, "#")
	return source, name
}

func isLocalPath(spec string) bool {
	_, exists := glob.Named(context.Background(), storage.Local{}, spec)
	return exists
}

// shipList adds a comma list of URIs, each of which may end in # and a name.
// The other fields of each file are those of file.
func (p *parser) shipList(list string, file File) error {
	isOnePath := isLocalPath(list)
	for spec := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' && !isOnePath }) {
		file.Path, file.Name = cutName(strings.TrimSpace(spec))
		if err := p.ship(spec, file); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) ship(spec string, file File) error {
	file.Name = cmp.Or(file.Name, path.Base(file.Path))
	if file.Path == "" || file.Name == "." || file.Name == ".." || strings.Contains(file.Name, "/") {
		return fmt.Errorf("%q is not of the form path or path#name", spec)
	}
	p.Files = append(p.Files, file)
	return nil
}

// locate checks that the files to ship exist, and that no two share a name.
func locate(files []File, options tuskless.Options) ([]taskdir.File, error) {
	var located []taskdir.File
	named := map[string]taskdir.File{}
	for _, file := range files {
		found, err := file.locate(options)
		other, repeated := named[file.Name]
		if err == nil && repeated && other != found {
			err = fmt.Errorf("%s is named %s too; give one another name with #name", other.Path, file.Name)
		}
		if err != nil {
			return nil, &UsageError{Err: fmt.Errorf("cannot ship %s: %w", secret.HideLogin(file.Path), err)}
		}
		if !repeated {
			named[file.Name], located = found, append(located, found)
		}
	}
	return located, nil
}

// locate finds the file where Hadoop would look for it.
func (f File) locate(options tuskless.Options) (taskdir.File, error) {
	var fsys storage.FS = storage.Local{}
	if f.InDefaultFS || isRemote(f.Path) {
		fsys = options.Storage
	}
	absolute, err := fsys.Abs(f.Path)
	if err != nil {
		return taskdir.File{}, err
	}
	info, err := fsys.Stat(context.Background(), absolute)
	if err != nil {
		return taskdir.File{}, err
	}
	if !info.Mode.IsDir() && !info.Mode.IsRegular() {
		return taskdir.File{}, errors.New("it is not a file or folder")
	}
	packed := f.Archive && !info.Mode.IsDir()
	if packed && !taskdir.IsArchive(absolute) && options.Watch != nil {
		options.Watch(progress.Warning{Text: f.Path + " is shipped as it is: only .zip, .jar, .tar, .tar.gz and .tgz are unpacked"})
	}
	return taskdir.File{Path: absolute, Name: f.Name, Remote: isRemote(absolute), Archive: packed && taskdir.IsArchive(absolute)}, nil
}

// isRemote reports whether uri has a scheme other than file.
func isRemote(uri string) bool {
	scheme, _, found := strings.Cut(uri, ":/")
	return found && !strings.Contains(scheme, "/") && !strings.EqualFold(scheme, "file") &&
		(strings.EqualFold(scheme, "hdfs") || strings.HasPrefix(uri[len(scheme):], "://"))
}

// localFiles returns the files that a cluster's workers need copies of.
func (p *scriptPlan) localFiles() (paths []string) {
	for _, file := range p.Files {
		if !file.Remote {
			paths = append(paths, file.Path)
		}
	}
	return paths
}
