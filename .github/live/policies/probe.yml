allow: [airlock-live.md, .github/workflows/airlock-live-probe.yml]
pull-request: {branch: airlock-live/probe}
