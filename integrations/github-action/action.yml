name: Owlery
description: Prove an Owl protocol on an Owlery server, and fetch its verified crate.

inputs:
  server:
    description: The server's address.
    required: true
  token:
    description: A token from `owlery token create`.
    required: true
  path:
    description: The project's folder, or its entry file.
    default: .
  through:
    description: The last stage to run.
    default: build
  project:
    description: The project whose history and badge the job joins.
    default: ""
  require-verus:
    description: With "true", the job is undecided unless Verus ran.
    default: "false"
  allow-holes:
    description: With "true", every hole in the proof is allowed. Otherwise one that Owl.toml does not name fails the step.
    default: "false"
  out:
    description: The folder for the crate, the other artifacts, owlery.sarif and junit.xml.
    default: owlery-out

runs:
  using: composite
  steps:
    - name: Install the client
      shell: bash
      env:
        HATCH_BUILD_NO_HOOKS: "true" # The client needs neither `owl` nor the IDE.
      run: |
        source="$GITHUB_ACTION_PATH/../.."
        python3 -m venv "$RUNNER_TEMP/owlery"
        "$RUNNER_TEMP/owlery/bin/pip" install --quiet --constraint "$source/constraints.txt" "$source"
    - name: Run the job
      shell: bash
      env:
        OWLERY_TOKEN: ${{ inputs.token }}
        SERVER: ${{ inputs.server }}
        SOURCES: ${{ inputs.path }}
        THROUGH: ${{ inputs.through }}
        PROJECT: ${{ inputs.project }}
        REQUIRE_VERUS: ${{ inputs.require-verus }}
        ALLOW_HOLES: ${{ inputs.allow-holes }}
        OUT: ${{ inputs.out }}
      run: |
        options=(--server "$SERVER" --through "$THROUGH" --out "$OUT" --sarif "$OUT/owlery.sarif" --junit "$OUT/junit.xml")
        [ -z "$PROJECT" ] || options+=(--project "$PROJECT")
        [ "$REQUIRE_VERUS" = false ] || options+=(--require-verus)
        [ "$ALLOW_HOLES" != true ] || options+=(--allow-holes)
        "$RUNNER_TEMP/owlery/bin/owlery" run "${options[@]}" -- "$SOURCES"
