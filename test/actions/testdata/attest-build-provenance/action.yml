name: Stand-in for actions/attest-build-provenance
description: Counts its subjects.
inputs:
  subject-checksums: {description: As upstream.}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        CHECKSUMS: ${{ inputs.subject-checksums }}
      run: echo "attested $(wc -l <"$CHECKSUMS") files"
