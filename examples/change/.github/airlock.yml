# What this agent may do. Both jobs of .github/workflows/airlock.yml read it from the default branch.
# An output that has no section here is forbidden.

# Paths that the agent may change, from the root. * stops at a slash, ** does not.
allow:
  - "docs/**"
  - "README.md"

# Paths that it may never change, even inside allow.
# deny: [docs/legal.md]

# Caps on the agent's work in one pull request. These are the defaults.
limits: {files: 100, lines: 1000, bytes: 4MiB}

# A JSON Schema for a file, and your own checks. No shell reads run.
# schemas: {data/prices.json: schemas/prices.json}
# validators:
#   - name: prices
#     run: [node, scripts/check.mjs, "{staged:data/prices.json}"]

# Hosts that the agent may read and link to, beside the forge.
# links: [docs.example.com]

# Lets the agent reword its own prompt, within narrow rules.
# To push a workflow file, publish needs a token with the workflows permission.
# self-improvement: [.github/workflows/airlock.yml]

pull-request:
  branch: "airlock/agent"
  # reviewers: [octocat]
  # draft: true
