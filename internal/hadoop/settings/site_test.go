package settings

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"example.com/tuskless"
	"example.com/tuskless/progress"
)

// site makes HADOOP_CONF_DIR, and the current directory, hold these files.
func site(t *testing.T, files map[string]string) {
	t.Helper()
	folder := t.TempDir()
	t.Chdir(folder)
	t.Setenv("HADOOP_CONF_DIR", folder)
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// document takes name=value pairs, final if they end in "!", and raw XML.
func document(items ...string) string {
	lines := []string{`<configuration xmlns:xi="http://www.w3.org/2001/XInclude">`}
	for _, item := range items {
		if !strings.HasPrefix(item, "<") {
			pair, final := strings.CutSuffix(item, "!")
			name, value, _ := strings.Cut(pair, "=")
			item = fmt.Sprintf("<property><name> %s </name><value>%s</value><final>%t</final></property>", name, value, final)
		}
		lines = append(lines, item)
	}
	return strings.Join(lines, "\n") + "\n</configuration>\n"
}

func TestPrecedence(t *testing.T) {
	site(t, map[string]string{
		"core-site.xml":   document("a=core", "b=core!", "c=core!", "mapred.job.name=old", "kept=1"),
		"mapred-site.xml": document("a=mapred", "b=mapred", "d=mapred", "mapreduce.job.name=new", "kept="),
		"job.xml": document("b=job", "d= ${a} &amp; <![CDATA[<x>]]>", `<property name="e" value="short"/>`,
			`<xi:include href="more.xml"><xi:fallback><property name="f" value="no"/></xi:fallback></xi:include>`,
			`<xi:include href="absent.xml"><xi:fallback><property name="g" value="fallback"/></xi:fallback></xi:include>`),
		"more.xml": document("f=included"),
	})
	got, err := Values{"c": "typed"}.OverSite("job.xml")
	want := Values{"a": "mapred", "b": "core", "c": "typed", "d": " ${a} & <x>", "e": "short", "f": "included", "g": "fallback",
		"kept": "1", "mapreduce.job.name": "new"}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestEncodings(t *testing.T) {
	declare := func(charset string) string { return `<?xml version="1.0" encoding="` + charset + `"?>` + "\r\n" }
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(declare("UTF-16") + document("a=é"))
	for _, text := range []string{"\ufeff" + declare("UTF-8") + document("a=é"), wide, declare("ISO-8859-1") + document("a=\xe9")} {
		site(t, map[string]string{"core-site.xml": text})
		if got, err := ReadSite(); err != nil || got.values["a"] != "é" {
			t.Errorf("%q gave %q, %v", text, got.values, err)
		}
	}
}

func TestBadFilesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"":                                       "a.xml:1: there is no <configuration>",
		"<configuration>\n\n":                    "a.xml:3: unexpected EOF",
		document("a=1", "db.password=x&hunter2"): `a.xml:3: the property "db.password" is not well-formed`,
		document(`<xi:include href="b.xml"/>`):   "a.xml:2: the included file does not exist: b.xml",
		document(`<xi:include href="a.xml"/>`):   "a.xml:2: over 100 includes",
		strings.Repeat(" ", maxXMLBytes+1):       "at most 16 MiB",
	} {
		site(t, map[string]string{"a.xml": text})
		if _, err := ReadSite("a.xml"); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAClustersFilesSuitAGoJob(t *testing.T) {
	site(t, map[string]string{"mapred-site.xml": document("mapreduce.framework.name=yarn", "mapreduce.am.max-attempts=2",
		"mapreduce.map.env=HADOOP_MAPRED_HOME=${HADOOP_HOME}", "mapreduce.jobhistory.address=h:1", "mapreduce.map.java.opts=-Xmx1g")})
	values, err := Values{}.OverSite()
	options := tuskless.Options{Watch: func(event progress.Event) { t.Error(event) }}
	if err := errors.Join(err, values.Apply(&options), values.RefuseFormats()); err != nil {
		t.Error(err)
	}
}

func TestSecrets(t *testing.T) {
	site(t, map[string]string{"core-site.xml": document("fs.s3a.access.key=hunter2", "ssl.server.keystore.password=hunter2",
		"fs.azure.account.key.x=hunter2", "my.sessionToken=hunter2", "url=${my.sessionToken}", "tokenizer=plain")})
	values, err := Values{"fs.s3a.secret.key": "hunter2", "fs.s3a.bucket.b.secret.key": "${fs.s3a.secret.key}",
		"copy": "${fs.s3a.secret.key}", "own.password": "typed", "mapred.child.env": "DB_PASSWORD=typed"}.OverSite()
	var options tuskless.Options
	if err != nil || values.Apply(&options) != nil {
		t.Fatal(err)
	}
	if got := options.Settings; strings.Contains(fmt.Sprint(got), "hunter2") || got["tokenizer"] != "plain" || got["own.password"] != "typed" {
		t.Errorf("a job gets %q", got)
	}
	for name := range values {
		if shown := values.Shown(name); strings.Contains(shown, "hunter2") || strings.Contains(shown, "typed") {
			t.Errorf("%s is shown as %s", name, shown)
		}
	}
	if all, _ := ReadSite(); all.values["fs.s3a.access.key"] != "hunter2" || values.String("fs.s3a.bucket.b.secret.key", "") != "hunter2" {
		t.Error("a storage client does not get its secrets")
	}
}

func FuzzXML(f *testing.F) {
	f.Add(document("a=1!", `<property name="b" value="2"/>`))
	f.Fuzz(func(t *testing.T, text string) {
		r := xmlReader{set: func(property) {}, includes: maxIncludes} // so that it opens no file
		if err := r.parse("a.xml", []byte(text)); err != nil && !strings.HasPrefix(err.Error(), "a.xml:") {
			t.Errorf("%v names no place", err)
		}
	})
}
