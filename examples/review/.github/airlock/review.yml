# What this agent may do. Both jobs of .github/workflows/review.yml read it from the default branch.
# An output that has no section here is forbidden.
# There is no allow, so no file change is ever published.

# One review of each head. It never approves.
review:
  max: 15
  # request-changes: true
