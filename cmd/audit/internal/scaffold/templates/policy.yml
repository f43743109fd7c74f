# What this agent may do. Both jobs of [[.Workflow]] read it from the default branch.
# An output that has no section here is forbidden.
[[- if .Job.ChangesFiles]]

# Paths that the agent may change, from the root. * stops at a slash, ** does not.
allow:
[[- range .Paths]]
  - [[quote .]]
[[- end]]

# Paths that it may never change, even inside allow.
# deny: [docs/legal.md]

# Caps on the agent's work in one pull request. These are the defaults.
limits: {files: 100, lines: 1000, bytes: 4MiB}
[[- else]]
# There is no allow, so no file change is ever published.
[[- end]]
[[- if eq .Job "change"]]

# A JSON Schema for a file, and your own checks. No shell reads run.
# schemas: {data/prices.json: schemas/prices.json}
# validators:
#   - name: prices
#     run: [node, scripts/check.mjs, "{staged:data/prices.json}"]

# Hosts that the agent may read and link to, beside the forge.
# links: [docs.example.com]

# Lets the agent reword its own prompt, within narrow rules.
# To push a workflow file, publish needs a token with the workflows permission.
# self-improvement: [[print "[" .Workflow "]"]]

pull-request:
  branch: [[quote .Branch]]
  # reviewers: [octocat]
  # draft: true
[[- else if eq .Job "mention"]]

# Asked on a pull request, the agent adds a commit to it. Asked on an issue, it opens one.
follow-up: {pulls: any, max: 5}
pull-request:
  branch: [[quote .Branch]]
  closes-issue: true

# Its answer, as a comment or in review threads.
comment: {max: 1}
review: {max: 10, replies: 10}

# One comment for each request says how its run ended.
status:
[[- else if eq .Job "review"]]

# One review of each head. It never approves.
review:
  max: 15
  # request-changes: true
[[- else if eq .Job "triage"]]

# Who may start a run. With write, only those who have write access.
requesters: anyone

# The labels that the agent may add. A * matches labels that exist, as in "area/*".
labels:
  allowed: [bug, documentation, enhancement, question]
  max: 3

# One comment on the issue. A rerun updates it.
comment: {max: 1, sticky: true}
[[- else]]

# The fix is a commit on the pull request that failed. The cap ends a loop of failing fixes.
follow-up: {pulls: any, max: 3}

# One comment says what was wrong. A later run updates it.
comment: {max: 1, sticky: true}
[[- end]]
