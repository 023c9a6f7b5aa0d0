package secret

import "testing"

func TestHideLogin(t *testing.T) {
	for path, want := range map[string]string{
		"s3a://id:key@bucket/a@b":   "s3a://…@bucket/a@b",
		"s3a://id:k/e/y@bucket/a@b": "s3a://…@bucket/a@b",
		"s3://bucket/a:b@c":         "s3://bucket/a:b@c",
		"s3://bucket:80/a":          "s3://bucket:80/a",
		"hdfs://node:8020/a@b":      "hdfs://node:8020/a@b",
		"open hdfs://a:k/y@node/a":  "open hdfs://…@node/a",
		"s3:a/b@c":                  "s3:a/b@c",
	} {
		if got := HideLogin(path); got != want {
			t.Errorf("%s is shown as %s, want %s", path, got, want)
		}
	}
}
