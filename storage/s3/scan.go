package s3

import (
	"context"
	"errors"
	"net/url"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// A reach is how much a scan returns.
type reach int

const (
	everything reach = iota
	oneLevel
	anyOne // stop as soon as a key is found
)

// scan returns the objects whose keys start with prefix.
func (s *store) scan(ctx context.Context, prefix string, reach reach) (found []object, err error) {
	// XML cannot carry every key as it is.
	in := &sdk.ListObjectsV2Input{Bucket: &s.bucket, Prefix: &prefix, EncodingType: types.EncodingTypeUrl}
	if reach != everything {
		in.Delimiter = new("/")
	}
	if reach == anyOne {
		in.MaxKeys = new(int32(2))
	}
	for {
		page, err := call(ctx, s, (*sdk.Client).ListObjectsV2, in)
		if err != nil {
			return nil, err
		}
		for _, folder := range page.CommonPrefixes {
			page.Contents = append(page.Contents, types.Object{Key: folder.Prefix})
		}
		for _, o := range page.Contents {
			key := aws.ToString(o.Key)
			if page.EncodingType == types.EncodingTypeUrl {
				if key, err = url.QueryUnescape(key); err != nil {
					return nil, err
				}
			}
			found = append(found, newObject(key, o.ETag, o.Size, o.LastModified))
		}
		if !aws.ToBool(page.IsTruncated) || reach == anyOne && len(found) > 0 {
			return found, nil
		}
		if next := aws.ToString(page.NextContinuationToken); next == "" || next == aws.ToString(in.ContinuationToken) {
			return nil, errors.New("the store cut a listing short and gave no way to continue it")
		}
		in.ContinuationToken = page.NextContinuationToken
	}
}
