package settings

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/tuskless/internal/store/fileio"
)

// Limits on one configuration file together with those that it includes.
const (
	maxXMLBytes = 16 << 20
	maxIncludes = 100
)

type property struct{ name, value, final string }

// An xmlReader reads one of Hadoop's configuration files, and what it includes.
type xmlReader struct {
	set            func(property)
	size, includes int
}

func (r *xmlReader) readFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxXMLBytes+1))
	if err != nil {
		return err
	}
	if r.size += len(text); r.size > maxXMLBytes {
		return fmt.Errorf("%s: a configuration may have at most %d MiB", path, maxXMLBytes>>20)
	}
	return r.parse(path, text)
}

func (r *xmlReader) parse(path string, text []byte) error {
	d := xml.NewDecoder(bytes.NewReader(text))
	d.CharsetReader = charsetReader
	folder, _ := filepath.Split(path)
	err := r.readElements(d, folder)
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		err = errors.New(syntax.Msg)
	}
	line, _ := d.InputPos()
	return fmt.Errorf("%s:%d: %w", path, line, err)
}

func charsetReader(charset string, text io.Reader) (io.Reader, error) {
	switch strings.ToLower(charset) {
	case "utf-16", "utf-16le", "utf-16be", "utf8", "us-ascii", "ascii": // UTF-16 is decoded by now
		return text, nil
	case "iso-8859-1":
		return charmap.ISO8859_1.NewDecoder().Reader(text), nil
	case "windows-1252":
		return charmap.Windows1252.NewDecoder().Reader(text), nil
	}
	return nil, errors.New("save the file as UTF-8")
}

func (r *xmlReader) readElements(d *xml.Decoder, folder string) error {
	found := false
	var missing error // of an include, until its fallback is met
	for {
		token, err := d.Token()
		switch {
		case errors.Is(err, io.EOF) && found:
			return nil
		case errors.Is(err, io.EOF):
			return errors.New("there is no <configuration>")
		case err != nil:
			return err
		}
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "include" && missing != nil {
			return missing
		}
		element, ok := token.(xml.StartElement)
		if !ok {
			continue
		}
		switch element.Name.Local {
		case "configuration":
			found = true
		case "property":
			found, err = true, r.readProperty(d, element)
		case "include":
			if err = r.include(folder, attribute(element, "href")); err == nil {
				err = d.Skip()
			} else if errors.Is(err, errNoInclude) {
				missing, err = err, nil
			}
		case "fallback":
			missing = nil
		}
		if err != nil {
			return err
		}
	}
}

var errNoInclude = errors.New("the included file does not exist")

func (r *xmlReader) include(folder, href string) error {
	tooMany := fmt.Errorf("over %d includes; does a file include itself?", maxIncludes)
	if r.includes++; r.includes > maxIncludes {
		return tooMany
	}
	path := localPath(href)
	if strings.Contains(path, "://") {
		return errors.New("only a local file can be included")
	}
	if !filepath.IsAbs(path) {
		path = fileio.Join(folder, path)
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: %s", errNoInclude, path)
	}
	err := r.readFile(path)
	switch {
	case err == nil:
		return nil
	case r.includes > maxIncludes: // with no trail of a hundred places
		return tooMany
	}
	return errors.New(err.Error()) // a fault further in is not for this include's fallback
}

func (r *xmlReader) readProperty(d *xml.Decoder, element xml.StartElement) error {
	fields := struct {
		Name  string `xml:"name"`
		Value string `xml:"value"`
		Final string `xml:"final"`
	}{attribute(element, "name"), attribute(element, "value"), attribute(element, "final")}
	if d.DecodeElement(&fields, &element) != nil {
		// The decoder's own words would quote the value, which may be a secret.
		return fmt.Errorf("the property %q is not well-formed XML: check its end tags, and write & as &amp; and < as &lt;",
			strings.TrimSpace(fields.Name))
	}
	r.set(property{fields.Name, fields.Value, fields.Final})
	return nil
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
