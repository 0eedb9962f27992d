// Package packaging holds what makes a release: the script "build", the systemd unit, the service's
// sample settings and the Debian control files. Its only Go is their tests.
package packaging
