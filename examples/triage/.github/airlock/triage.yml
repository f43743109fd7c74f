# What this agent may do. Both jobs of .github/workflows/triage.yml read it from the default branch.
# An output that has no section here is forbidden.
# There is no allow, so no file change is ever published.

# Who may start a run. With write, only those who have write access.
requesters: anyone

# The labels that the agent may add. A * matches labels that exist, as in "area/*".
labels:
  allowed: [bug, documentation, enhancement, question]
  max: 3

# One comment on the issue. A rerun updates it.
comment: {max: 1, sticky: true}
