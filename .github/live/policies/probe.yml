allow: [airlock-live.md, .github/workflows/ci.yml]
pull-request: {branch: airlock-live/probe}
