package parquet

import (
	"bytes"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"example.com/tuskless/format/row"
	"example.com/tuskless/internal/testkit/short"
)

func TestRefusesByName(t *testing.T) {
	good := numbersFile().bytes(t)
	edited := func(edit func(*format.FileMetaData, *format.ColumnChunk)) []byte {
		file := numbersFile()
		file.edit = func(meta *format.FileMetaData) { edit(meta, &meta.RowGroups[0].Columns[0]) }
		return file.bytes(t)
	}
	oneRow := func(fields []format.SchemaElement, chunks ...[]builtPage) []byte {
		return builtFile{fields: fields, rows: 1, chunks: chunks}.bytes(t)
	}
	type fields = []format.SchemaElement
	number := leafField("n", format.Required, format.Int32)
	badText := []builtPage{{entries: 1, data: []byte("\x01\x00\x00\x00\xff")}}
	flipped := testdata(t, "checksums.parquet")
	flipped[40] ^= 1
	for want, file := range map[string][]byte{
		"is empty":             {},
		"not a Parquet file":   []byte("id,name\n1,a line of text\n"),
		"cut short":            good[:len(good)-1],
		"too long for it":      []byte("PAR1\xff\xff\xff\x7fPAR1"),
		"nested too deeply":    withFooter([]byte(magic), bytes.Repeat([]byte{0x1c}, 1<<20)),
		"schema is incomplete": edited(func(m *format.FileMetaData, _ *format.ColumnChunk) { m.Schema[0].NumChildren.V = 1 << 30 }),
		"encrypted Parquet":    []byte("PARE........PARE"),
		"column n: encrypted": edited(func(_ *format.FileMetaData, c *format.ColumnChunk) {
			c.CryptoMetadata.Value = &format.EncryptionWithFooterKey{}
		}),
		"codec LZO":             edited(func(_ *format.FileMetaData, c *format.ColumnChunk) { c.MetaData.Codec = format.LZO }),
		"in another file":       edited(func(_ *format.FileMetaData, c *format.ColumnChunk) { c.FilePath = "part-0" }),
		"outside the file":      edited(func(_ *format.FileMetaData, c *format.ColumnChunk) { c.MetaData.TotalCompressedSize = 1 << 62 }),
		"count of 2 rows":       edited(func(m *format.FileMetaData, _ *format.ColumnChunk) { m.RowGroups[0].NumRows = 2 }),
		"3 of its 4 rows":       edited(func(m *format.FileMetaData, _ *format.ColumnChunk) { m.NumRows++ }),
		"column flag, page at":  flipped,
		"checksum does not":     flipped,
		"is not UTF-8":          oneRow(fields{leafField("s", format.Required, format.ByteArray, deprecated.UTF8)}, badText),
		"no time of day":        oneRow(fields{leafField("c", format.Required, format.Int32, deprecated.TimeMillis)}, pageOf[int32]("", "", -1)),
		"nested more than 128":  oneRow(append(slices.Repeat(fields{groupField("o", format.Required, 1)}, row.MaxDepth+1), number), pageOf[int32]("", "", 1)),
		"goes on after its row": oneRow(fields{leafField("x", format.Repeated, format.Int32)}, pageOf[int32]("00", "11", 1, 2)),
		"levels do not agree":   oneRow(fields{groupField("o", format.Optional, 2), number, number}, pageOf[int32]("", "0"), pageOf[int32]("", "1", 1)),
		"a map has a null key":  oneRow(fields{groupField("m", format.Required, 1, deprecated.Map), groupField("kv", format.Repeated, 2), leafField("k", format.Optional, format.Int32), number}, pageOf[int32]("0", "1"), pageOf[int32]("0", "1", 1)),
	} {
		if _, err := readJSON(t, file); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), samplePath) {
			t.Errorf("got %v, want an error with the path and %q", err, want)
		}
	}
}

// allocatedBy returns how many bytes run allocates.
func allocatedBy(run func()) int64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return int64(after.TotalAlloc - before.TotalAlloc)
}

// readDamaged reports whether the file was refused. Whatever it gives must be valid JSON.
func readDamaged(t *testing.T, file []byte) (refused bool) {
	var reader row.JSONReader
	var writer row.JSONWriter
	var line []byte
	rows, err := 0, error(nil)
	allocated := allocatedBy(func() {
		err = eachRow(t, Rows[row.Row]{}, envWith(t, file), func(r row.Row) (err error) {
			if rows++; rows > 1e5 {
				t.Skip("a few bytes can rightly hold any number of nulls")
			}
			if line, err = writer.AppendRow(line[:0], r); err == nil {
				_, err = reader.Parse(line, row.Selection{})
			}
			if err != nil {
				t.Fatalf("%v: %s", err, line)
			}
			return nil
		})
	})
	if err != nil && !strings.Contains(err.Error(), samplePath) {
		t.Fatalf("the error does not name the file: %v", err)
	}
	if allocated > 48<<20 {
		t.Fatalf("%d bytes were allocated", allocated)
	}
	return err != nil
}

func TestSurvivesSeededDamage(t *testing.T) {
	short.Skip(t)
	const tries = 120
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range pyarrowFiles {
		good, refused := testdata(t, name+".parquet"), 0
		for range tries {
			file, at := slices.Clone(good), random.IntN(len(good))
			switch random.IntN(3) {
			case 0:
				file[at] ^= 1 << random.IntN(8)
			case 1:
				copy(file[at:], "\xfe\xff\xff\xff\x07") // the largest length
			default:
				file = slices.Delete(file, at, min(at+1+random.IntN(50), len(file)))
			}
			if readDamaged(t, file) {
				refused++
			}
		}
		if refused < tries/3 {
			t.Errorf("%s: only %d of %d damaged files were refused", name, refused, tries)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(numbersFile().bytes(f))
	for _, name := range pyarrowFiles {
		f.Add(testdata(f, name+".parquet"))
	}
	f.Fuzz(func(t *testing.T, file []byte) { readDamaged(t, file) })
}
