package minhash

import (
	"slices"
	"testing"
)

func TestOnlyACrowdSettlesForAStandIn(t *testing.T) {
	var near, far Fingerprint
	near.Bits[0], far.Bits[1], far.Bits[2] = 1, 0xFF, 0x0F
	var bucket Bucket[string]
	bucket.Reset(NewScheme(0.8))
	bucket.Add("far", far)
	bucket.Add("near", near)
	var all Nearest[string]
	for added := 3; added < 2*crowd; added++ {
		want := Nearest[string]{{"near", 1}, {"far", 12}}
		if added > crowd {
			want = Nearest[string]{{"near", standIn}}
		}
		got := bucket.Add("copy", Fingerprint{})
		if !slices.Equal(got, want) {
			t.Fatalf("text %d has the candidates %v, want %v", added, got, want)
		}
		for _, c := range got {
			all = all.Add(c)
		}
	}
	if all = all.Add(Candidate[string]{"other", 0}); !slices.Equal(all, Nearest[string]{{"near", standIn}}) {
		t.Errorf("the candidates of all bands are %v, want only the stand-in", all)
	}
}
