package s3

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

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

// scan returns the objects whose keys start with prefix, in the order of their keys.
func (s *store) scan(ctx context.Context, prefix string, reach reach) ([]object, error) {
	list := s.listPages
	if s.isDirectoryBucket {
		list = s.listDirectory
	}
	found, err := list(ctx, prefix, reach)
	slices.SortFunc(found, func(a, b object) int { return strings.Compare(a.key, b.key) })
	return found, err
}

// listDirectory allows for a directory bucket, which lists only whole folders,
// and shows a folder that holds nothing but open uploads.
func (s *store) listDirectory(ctx context.Context, prefix string, reach reach) ([]object, error) {
	found, err := s.listPages(ctx, prefix[:strings.LastIndexByte(prefix, '/')+1], reach)
	if err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(o object) bool { return !strings.HasPrefix(o.key, prefix) })
	if reach != oneLevel {
		return found, nil
	}
	err = each(found, func(i int, o object) error {
		if o.key == prefix || !strings.HasSuffix(o.key, "/") {
			return nil
		}
		below, err := s.listPages(ctx, o.key, anyOne)
		found[i].pending = len(below) == 0
		return err
	})
	return slices.DeleteFunc(found, func(o object) bool { return o.pending }), err
}

func (s *store) listPages(ctx context.Context, prefix string, reach reach) (found []object, err error) {
	// XML cannot carry every key as it is.
	in := &sdk.ListObjectsV2Input{Bucket: &s.bucket, Prefix: &prefix, EncodingType: types.EncodingTypeUrl}
	if reach == oneLevel || reach == anyOne && !s.isDirectoryBucket {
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
			listed := newObject(key, o.ETag, o.Size, o.LastModified)
			listed.archived = isArchive(o.StorageClass)
			found = append(found, listed)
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
