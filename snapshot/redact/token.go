package redact

import (
	"crypto/sha256"
	"encoding/hex"
)

// The lengths of depthwatch's own token and of its random part, in hexadecimal digits.
const (
	tokenLength = 64
	tokenRandom = 56
)

// Token makes a token of 56 random hexadecimal digits. It adds a checksum, by which [String] tells
// the token from a hash wherever it is pasted, on any machine.
func Token(random string) string {
	sum := checksum(random)
	return random + string(sum[:])
}

func isToken(word string) bool {
	sum := checksum(word[:tokenRandom])
	return word[tokenRandom:] == string(sum[:])
}

func checksum(random string) (digits [tokenLength - tokenRandom]byte) {
	var block [tokenRandom]byte
	copy(block[:], random)
	sum := sha256.Sum256(block[:])
	hex.Encode(digits[:], sum[:len(digits)/2])
	return digits
}
