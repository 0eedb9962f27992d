#!/usr/bin/env bash
# Installs OpenCV on Debian or Ubuntu, and builds depthwatch-gocv into the folder given, or else where
# `go install` puts programs. The sidecar looks for it beside itself and on PATH.
set -euo pipefail

packages=(libopencv-dev pkg-config g++ gstreamer1.0-plugins-base gstreamer1.0-plugins-good gstreamer1.0-libav)
if ! dpkg --status "${packages[@]}" >/dev/null 2>&1; then
  as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "${packages[@]}"
fi

if [ $# -gt 0 ]; then
  GOBIN=$(realpath --canonicalize-missing "$1")
  export GOBIN
fi
cd "$(dirname "$0")"
# The last two tags leave out GoCV's other modules, some of which need a newer OpenCV than Debian's.
build=(-tags 'gocv,gocv_specific_modules,gocv_videoio')
CGO_ENABLED=1 go install "${build[@]}" .
echo "Installed $(CGO_ENABLED=1 go list "${build[@]}" -f '{{.Target}}' .)"
