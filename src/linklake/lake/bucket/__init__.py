"""A lake in an S3 bucket. Only `paths` can be imported without the extra linklake[s3]."""
