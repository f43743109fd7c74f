allow: [airlock-live.md]
follow-up: {pulls: any}
verify: required
validators: [{run: [grep, -q, Mended, "{staged:airlock-live.md}"]}]
