name: Prepare
description: Python, Node.js, and on Linux the namespaces that cut an agent off from the network. make installs the rest.
runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      with:
        python-version: "3.15"
        cache: pip
        cache-dependency-path: requirements.lock
    - uses: actions/setup-node@v5
      with:
        node-version: "26"
    - if: runner.os == 'Linux'
      shell: bash
      run: sudo sysctl -e -w kernel.apparmor_restrict_unprivileged_userns=0
