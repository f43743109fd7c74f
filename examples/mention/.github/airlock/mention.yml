# What this agent may do. Both jobs of .github/workflows/mention.yml read it from the default branch.
# An output that has no section here is forbidden.

# Paths that the agent may change, from the root. * stops at a slash, ** does not.
allow:
  - "src/**"
  - "docs/**"

# Paths that it may never change, even inside allow.
# deny: [docs/legal.md]

# Caps on the agent's work in one pull request. These are the defaults.
limits: {files: 100, lines: 1000, bytes: 4MiB}

# Asked on a pull request, the agent adds a commit to it. Asked on an issue, it opens one.
follow-up: {pulls: any, max: 5}
pull-request:
  branch: "airlock/mention"
  closes-issue: true

# Its answer, as a comment or in review threads.
comment: {max: 1}
review: {max: 10, replies: 10}

# One comment for each request says how its run ended.
status:
