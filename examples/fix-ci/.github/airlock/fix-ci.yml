# What this agent may do. Both jobs of .github/workflows/fix-ci.yml read it from the default branch.
# An output that has no section here is forbidden.

# Paths that the agent may change, from the root. * stops at a slash, ** does not.
allow:
  - "src/**"

# Paths that it may never change, even inside allow.
# deny: [docs/legal.md]

# Caps on the agent's work in one pull request. These are the defaults.
limits: {files: 100, lines: 1000, bytes: 4MiB}

# The fix is a commit on the pull request that failed. The cap ends a loop of failing fixes.
follow-up: {pulls: any, max: 3}

# One comment says what was wrong. A later run updates it.
comment: {max: 1, sticky: true}
