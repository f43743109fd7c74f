#!/usr/bin/env bash
# The steps of action.yml and publish/action.yml, one function each. Inputs
# arrive as IN_* variables. They are never evaluated and never printed.
source "$(dirname "$0")/lib.sh"

# Bash and native programs both understand D:/a/_temp.
if [[ ${RUNNER_OS:-} == Windows ]]; then export RUNNER_TEMP=${RUNNER_TEMP//\\//}; fi

# Where prepare leaves the brief for the audit step. The runner empties RUNNER_TEMP for each job.
brief=$RUNNER_TEMP/airlock-brief

output() { echo "$1=$2" >>"$GITHUB_OUTPUT"; }

is_digest() { [[ $1 =~ ^[0-9a-f]{64}$ ]]; }

# A step's folder. Its random name also keeps the run's artifacts apart.
new_folder() { mktemp -d "$RUNNER_TEMP/airlock.XXXXXXXX"; }

# Any text can be a name: the hash tells apart those that differ only in
# characters that an artifact's name, or a pattern, cannot hold.
named_artifact() {
  echo "airlock-$(printf %s "$IN_NAME" | LC_ALL=C tr -c 'A-Za-z0-9._-' _ | cut -c1-64)-$(printf %s "$IN_NAME" | digest | cut -c1-8)"
}

# Says which artifact holds the handoff. An empty pattern would download them all.
choose_artifact() {
  [[ -n $IN_DIGEST ]] ||
    fail "digest is empty; check that the agent's job ran audit and lists digest under its outputs. GitHub drops an output that contains a masked value"
  [[ $IN_DIGEST == any ]] || is_digest "$IN_DIGEST" ||
    fail "digest is not 64 hexadecimal digits; pass audit's digest output unchanged"
  if [[ -n $IN_HANDOFF ]]; then
    return
  elif [[ -n $IN_NAME ]]; then
    output pattern "$(named_artifact)*"
  elif is_digest "$IN_DIGEST"; then
    output pattern "airlock-$IN_DIGEST-*"
  else
    fail "nothing says which handoff to take, since name and handoff are empty and there is no digest; pass audit's digest output, or the name that audit was given"
  fi
}

missing_handoff="the run has no such handoff; audit refused or did not run, it was given another name, or the artifact has expired. Start a new run to make another"

# Sets $handoff, and fails if there is none. Each of several artifacts is in a
# folder of its own. Those of one digest are alike, and of those with one name
# the latest attempt's counts.
find_handoff() {
  local folder attempt latest=-1
  handoff=${IN_HANDOFF:-$IN_WORK/handoff}
  [[ -z $IN_HANDOFF && ! -e $handoff/handoff.json ]] || return 0
  for folder in "$IN_WORK/handoff"/*; do
    # The artifact chose the folder's name, which goes into step outputs.
    [[ -d $folder && $folder != *[[:cntrl:]]* ]] || continue
    attempt=0
    if [[ $folder =~ -attempt-([1-9][0-9]{0,8})$ ]]; then attempt=${BASH_REMATCH[1]}; fi
    if ((attempt > latest)); then latest=$attempt handoff=$folder; fi
  done
  [[ -e $handoff/handoff.json ]]
}

agent_succeeded() { [[ ${IN_AGENT_JOB:-success} == success && -z $IN_REFUSED ]]; }

# option FLAG VALUE passes a flag whose input is set.
option() { if [[ -n $2 ]]; then args+=("--$1=$2"); fi; }

common_options() {
  option policy "$IN_POLICY"
  option repository "$IN_REPOSITORY"
  option pull "$IN_PULL"
}

digest_option() { if [[ $IN_DIGEST != any ]]; then option digest "$IN_DIGEST"; fi; }

# text_option INPUT FLAG TEXT FILE passes an input that comes inline or by file.
text_option() {
  [[ -z $3 || -z $4 ]] || fail "$1 and $1-file are both set; keep one"
  option "$2" "$4"
  if [[ -n $3 ]]; then
    printf %s "$3" >"$IN_WORK/$1"
    option "$2" "$IN_WORK/$1"
  fi
}

run() {
  export AIRLOCK_SECRETS="${AIRLOCK_SECRETS:-}"$'\n'"$IN_SECRETS"
  # Git Bash would rewrite a title that looks like a path.
  MSYS2_ARG_CONV_EXCL='*' exec "$IN_PROGRAM" "${args[@]}"
}

step_install_audit() {
  local work folder program
  work=$(new_folder)
  case $IN_MODE in
    prepare | audit | install)
      # One build serves the whole job: the agent could replace a second one as easily.
      folder=$RUNNER_TEMP/airlock-$(source_digest | cut -c1-12)
      program=$folder/audit
      [[ -x $program ]] || program=$("$BASH" "$root/scripts/install.sh" audit "$folder")
      if [[ $IN_MODE == install ]]; then echo "$folder" >>"$GITHUB_PATH"; fi
      ;;
    verify)
      choose_artifact
      is_digest "$IN_DIGEST" || fail "mode: verify needs digest, since publish must know which handoff was verified"
      program=$("$BASH" "$root/scripts/install.sh" audit "$work")
      ;;
    *) fail "mode must be prepare, audit, verify or install" ;;
  esac
  output work "$work"
  output program "$program"
}

step_prepare() {
  args=(prepare "--out=$brief")
  common_options
  option issue "$IN_ISSUE"
  option agent "$IN_AGENT"
  option dir "$IN_DIR"
  run
}

step_audit() {
  # An empty outcome is a mistyped step ID, not a success.
  [[ -n $IN_AGENT_OUTCOME ]] || fail "agent-outcome is empty; check the ID in steps.ID.outcome"
  handoff=${IN_HANDOFF:-$IN_WORK/handoff}
  args=("--out=$handoff" "--agent-outcome=$IN_AGENT_OUTCOME")
  if [[ -e $brief/brief.json ]]; then option brief "$brief"; fi
  option dir "$IN_DIR"
  option base "$IN_BASE"
  common_options
  option title "$IN_TITLE"
  text_option body body-file "$IN_BODY" "$IN_BODY_FILE"
  text_option result result "$IN_RESULT" "$IN_RESULT_FILE"
  text_option proposals proposals "$IN_PROPOSALS" "$IN_PROPOSALS_FILE"
  run
}

step_label() {
  is_digest "$IN_DIGEST" || fail "audit gave no digest, so there is nothing to upload"
  if [[ -n $IN_NAME ]]; then
    # A re-run can leave two artifacts under one name, and their IDs do not say which is newer.
    output artifact "$(named_artifact)-attempt-${GITHUB_RUN_ATTEMPT:-1}"
  else
    output artifact "airlock-$IN_DIGEST-${IN_WORK##*.}"
  fi
}

# Says which commit to check out, where the workflow has checked out none. The
# handoff's base is only a claim, so verify is not given it, and decides by itself.
# A handoff that only posts may name none, and then the run's own commit is taken.
step_find() {
  local claim='"base": *"([0-9a-f]{40})"'
  find_handoff || fail "$missing_handoff"
  if [[ ! -d $IN_DIR || -z $(ls -A "$IN_DIR") ]]; then output checkout true; fi
  if [[ $(head -c 8192 "$handoff/handoff.json") =~ $claim ]]; then output base "${BASH_REMATCH[1]}"; fi
}

step_verify() {
  find_handoff
  args=(verify "--handoff=$handoff")
  digest_option
  option dir "$IN_DIR"
  option base "$IN_BASE"
  common_options
  run
}

step_install_publish() {
  local work program
  if agent_succeeded; then choose_artifact; fi
  work=$(new_folder)
  program=$("$BASH" "$root/scripts/install.sh" publish "$work")
  output work "$work"
  output program "$program"
  output ledger-artifact "airlock-ledger-${work##*.}"
}

# Without its handoff publish still runs, to write the status, and then fails.
handoff_options() {
  if [[ $IN_DOWNLOAD == failure ]]; then
    # What did arrive may be damaged, or an earlier attempt's.
    handoff=$IN_WORK/not-downloaded
    complain "the handoff could not be downloaded; run this job again"
  else
    find_handoff || complain "$missing_handoff"
  fi
  option handoff "$handoff"
  digest_option
  option verified "$IN_VERIFIED"
  output ledger "$handoff/ledger.jsonl"
}

step_publish() {
  args=()
  case $IN_DRY_RUN in
    true) args+=(--dry-run) ;;
    false | '') ;;
    *) fail "dry-run must be true or false" ;;
  esac
  if agent_succeeded; then handoff_options; fi
  common_options
  option agent-job "$IN_AGENT_JOB"
  option refused "$IN_REFUSED"
  option base "$IN_BASE"
  option target "$IN_TARGET"
  option issue "$IN_ISSUE"
  option branch-suffix "$IN_BRANCH_SUFFIX"
  option environment "$IN_ENVIRONMENT"
  run
}

"step_$1"
