allow: [airlock-live.md]
follow-up: {pulls: any}
comment:
status:
