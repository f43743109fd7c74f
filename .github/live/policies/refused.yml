allow: [airlock-live.md]
pull-request: {branch: airlock-live/refused}
status:
