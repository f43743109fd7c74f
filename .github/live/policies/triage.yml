labels: {allowed: ["airlock-live-*"]}
comment: {sticky: true}
