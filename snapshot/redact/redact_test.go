package redact_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/snapshot/redact"
)

func ExampleString() {
	fmt.Println(redact.String("Use redis://robot:hunter2@dock:6379 and never share the password."))
	// Output: Use redis://robot:[redacted]@dock:6379 and never share the password.
}

func TestSecretsGo(t *testing.T) {
	// The keys are put together here so that no scanner takes this file for a leak.
	body := strings.Repeat("fake0", 6)
	for _, test := range []struct{ before, secret, after string }{
		{"my key is ", "sk-" + "ant-api03-" + body, ", keep it safe"},
		{"“", "ghp" + "_" + body, "”"},
		{"", "AKIA" + "FAKEFAKEFAKEFAKE", ""},
		{"slack ", "xoxb" + "-1234-" + body, "."},
		{"jwt ", "eyJ" + "hbGciOiJub25lIn0.eyJzdWIiOiJ4In0.c2ln", "."},
		{"a\n", "-----BEGIN RSA PRIVATE" + " KEY-----\nabc\ndef\n-----END RSA PRIVATE KEY-----", "\nb"},
		{"cut ", "-----BEGIN PRIVATE" + " KEY-----\nabc", ""},
		{"redis://:", "p@ss/word", "@host:6379/0"},
		{"nats://", "s3cr3tt0ken", "@host"},
		{"Authorization: Bearer ", "abc123def456", ""},
		{"Authorization: Basic ", "cm9ib3Q6aHVudGVyMg==", ""},
		{"export DB_PASSWORD=", "swordfish", " && run"},
		{`{"api_key": "`, "two words", `"}`},
		{"AWS_SECRET_ACCESS_KEY = ", "abc/def+ghi", ""},
		{"The wifi password is ", "swordfish", "."},
		{"the password for the dock router is ", "Tr0ub4dor", " so use it"},
		{"log in with password ", "hunter2", " please"},
		{"run --password ", "swordfish", " --fast"},
		{"**Password:** ", "swordfish", ""},
		{"the token is ", "9f8e7d6c5b4a", ""},
		{"şifre: ", "kedi1234", ""},
		{"The staff PIN is ", "4821", "."},
		{"use ", "q7Xk2Pz9Lm4Rv8Tb1Nc6Wd3Y", " there"},
	} {
		text, want := test.before+test.secret+test.after, test.before+redact.Mark+test.after
		if got := redact.String(text); got != want {
			t.Errorf("String(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestOrdinaryTextStays(t *testing.T) {
	for _, text := range []string{
		"Never share the password with visitors.",
		"The password is wrong.",
		"The key is under the mat, and the secret is patience.",
		"max_tokens: 128000, token: budget",
		"password: ${REDIS_PASSWORD}",
		"key: memorable:robot:compaction:latest",
		"the token is /var/lib/depthwatch/token",
		"commit 3f786850e387550fdab836ed7e6dc881de23001b of c3519570-e9e9-41a2-9966-e698fb2bb1f9",
		"TestSummaryOf848x480FramesIsStable and npm_config_registry_url",
		"https://example.com:8080/@robot and ssh://git@example.com/tour",
		"Basic navigation only; set pin 13 high; pass waypoint12 on the left",
		"-----BEGIN CERTIFICATE-----",
		"Yükleme alanına asla girme.",
	} {
		if got := redact.String(text); got != text {
			t.Errorf("String(%q) = %q", text, got)
		}
		if allocations := testing.AllocsPerRun(1, func() { redact.String(text) }); allocations > 0 {
			t.Errorf("String(%q) allocates %g times", text, allocations)
		}
	}
}

func FuzzString(f *testing.F) {
	f.Add(`password: "a b" redis://u:p@h token is abc12345 -----BEGIN PRIVATE`)
	f.Fuzz(func(t *testing.T, text string) {
		if got := redact.String(text); got != text && !strings.Contains(got, redact.Mark) {
			t.Errorf("String(%q) = %q: changed with no mark", text, got)
		}
	})
}

func BenchmarkString(b *testing.B) {
	text := strings.Repeat("Take the ramp to the fossil hall, and keep the key to the lift with the staff. ", 100)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		redact.String(text)
	}
}
