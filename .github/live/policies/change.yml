allow: [airlock-live.md]
pull-request: {branch: airlock-live/change, signed: true}
