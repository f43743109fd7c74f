package forge

// postDialect is what the forges do differently with issues, comments, labels and reviews.
type postDialect interface{}
