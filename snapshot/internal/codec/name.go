package codec

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// DigestSize is the length of a [Digest].
const DigestSize = 16

// Digest stands for any text in a file's name or a key.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:DigestSize/2])
}

// RandomHex returns size random bytes in hexadecimal.
func RandomHex(size int) string {
	random := make([]byte, size)
	rand.Read(random)
	return hex.EncodeToString(random)
}

// MaxName is the length of the longest name.
const MaxName = 64

// IsName reports whether s is safe as part of a file name, a Redis key and a NATS subject.
func IsName(s string) bool {
	return s != "" && len(s) <= MaxName && !strings.ContainsFunc(s, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_'
	})
}
