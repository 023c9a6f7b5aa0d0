package s3

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
)

// copy fails if the source is no longer the version given.
func (s *store) copy(ctx context.Context, from object, to string, mode putMode) error {
	switch {
	case from.size > 0 && from.size <= s.copyPartSize && mode == replacing: // most stores cannot make this exclusive
		_, err := call(ctx, s, (*sdk.Client).CopyObject, &sdk.CopyObjectInput{
			Bucket: &s.bucket, Key: &to, CopySource: s.copySource(from), CopySourceIfMatch: &from.etag,
			ServerSideEncryption: s.encryption, SSEKMSKeyId: s.kmsKey, ACL: s.acl,
		})
		return err
	case from.size <= smallRead:
		f := &file{ctx: ctx, store: s, key: from.key, pinned: &from}
		defer f.Close()
		data := make([]byte, from.size)
		if _, err := io.ReadFull(io.NewSectionReader(f, 0, from.size), data); err != nil {
			return err
		}
		return s.put(ctx, to, bytes.NewReader(data), mode)
	}
	u := newUpload(to)
	if err := s.beginUpload(ctx, u, mode); err != nil {
		return err
	}
	err := s.copyParts(ctx, u, from)
	if err == nil {
		err = s.complete(ctx, u, mode)
	}
	if err != nil {
		_ = s.abort(ctx, u)
	}
	return err
}

func (s *store) copySource(from object) *string {
	return new(strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(s.bucket + "/" + from.key)))
}

// copyParts fills an upload from an object, inside the store.
func (s *store) copyParts(ctx context.Context, u *upload, from object) error {
	u.Size, u.Parts = from.size, make([]string, max(1, (from.size+s.copyPartSize-1)/s.copyPartSize))
	return each(u.Parts, func(i int, _ string) (err error) {
		if from.size == 0 {
			u.Parts[i], err = s.sendPart(ctx, u, i, strings.NewReader(""))
			return err
		}
		in := &sdk.UploadPartCopyInput{
			Bucket: &s.bucket, Key: &u.Key, UploadId: &u.ID, PartNumber: new(int32(i + 1)),
			CopySource: s.copySource(from), CopySourceIfMatch: &from.etag,
		}
		if start := int64(i) * s.copyPartSize; len(u.Parts) > 1 { // a small source may have no range
			in.CopySourceRange = new(fmt.Sprintf("bytes=%d-%d", start, min(start+s.copyPartSize, from.size)-1))
		}
		out, err := call(ctx, s, (*sdk.Client).UploadPartCopy, in)
		if err == nil && out.CopyPartResult != nil {
			u.Parts[i] = aws.ToString(out.CopyPartResult.ETag)
		}
		return err
	})
}
