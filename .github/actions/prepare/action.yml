name: Prepare
description: Python, Node.js, and on Linux the namespaces that cut an agent off from the network. make installs the rest.
inputs:
  python:
    description: The version of Python
    default: "3.13"
runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python }}
        cache: pip
        cache-dependency-path: requirements.lock
    - uses: actions/setup-node@v5
      with:
        node-version: "24"
    - if: runner.os == 'Linux'
      shell: bash
      run: sudo sysctl -e -w kernel.apparmor_restrict_unprivileged_userns=0
