package spark

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"example.com/tuskless/interop/exectest"
)

func readsOurParquet(t *testing.T) {
	const schema = "id:int64!,price:decimal(9,2),debt:decimal(38,10),day:date,at:time,wall:localtime(ms),raw:bytes," +
		"items:list<object<sku:string,sizes:list<int32>>>,rates:map<string,float64>"
	const rows = `{"id":9007199254740993,"price":-0.05,"debt":-1234567890123456789012345678.0123456789,"day":"1969-12-31",` +
		`"at":"2024-05-31T23:59:00.000001Z","wall":"1950-01-02T03:04:05.678000","raw":"AP8=",` +
		`"items":[{"sku":"é\n😀","sizes":[1,null,-3]},null,{"sizes":[]}],"rates":{"a":0.1,"b":null}}
{"id":2,"day":"9999-12-31","at":"0001-01-01T00:00:00.000000Z","items":[],"rates":{}}
{"id":3}`
	const types = "struct<id:bigint,price:decimal(9,2),debt:decimal(38,10),day:date,at:timestamp,wall:timestamp_ntz,raw:binary," +
		"items:array<struct<sku:string,sizes:array<int>>>,rates:map<string,double>>"

	dir := t.TempDir()
	in, out, report := filepath.Join(dir, "in.jsonl"), filepath.Join(dir, "out"), filepath.Join(dir, "report")
	if err := os.WriteFile(in, []byte(rows), 0o666); err != nil {
		t.Fatal(err)
	}
	convert := exec.Command("go", "run", "example.com/tuskless/cmd/tuskless", "convert", "--to", "parquet", "--schema", schema, in, out)
	convert.Env = append(os.Environ(), "CGO_ENABLED=0")
	exectest.Output(t, convert)
	exectest.Output(t, exec.Command(os.Getenv("SPARK_HOME")+"/bin/spark-submit", "--master=local[1]",
		"--conf=spark.sql.session.timeZone=UTC", "--conf=spark.sql.warehouse.dir="+dir, "print_parquet.py", "file://"+out, report))
	got, err := os.ReadFile(report)
	if want := types + "\n" + rows; err != nil || string(got) != want {
		t.Errorf("Spark read (%v)\n%s\nwant\n%s", err, got, want)
	}
}
