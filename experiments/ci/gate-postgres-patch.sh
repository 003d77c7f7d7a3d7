#!/usr/bin/env bash
# A CI job that fails if a patch adds over 0.2% to the instructions of a transaction. It needs no KVM.
# Usage: gate-postgres-patch.sh SOURCE PATCH, with a SOURCE that `pgboot postgres build` takes.
set -euo pipefail

pgboot postgres build "$1" --native --name base
pgboot postgres build "$1" --native --patch "$2" --name patched
pgboot run --count --set postgres=base,patched --set workload=select-only,tpcb-like -o counts
pgboot report counts --baseline base -o counts.html
pgboot explain counts --baseline base
pgboot compare counts --baseline base --fail-on-regression
