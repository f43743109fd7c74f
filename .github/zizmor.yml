rules:
  secrets-outside-env:
    ignore:
      # A reusable workflow gets its secrets from its caller, and the examples must work
      # with no environment set up. Each secret is given to the one step that needs it.
      - publish.yml
      - prices.yml
