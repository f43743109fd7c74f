package forge

// briefDialect is what the forges do differently in the reads that make a brief.
type briefDialect interface{}
