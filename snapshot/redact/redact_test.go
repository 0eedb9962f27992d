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
		{"ssh robot@dock, pw ", "hunter22", ""},
		{"use ", "hunter22", " as the wifi password"},
		{"My password's ", "hunter22", ""},
		{"echo ", "hunter22", " | sudo -S reboot"},
		{"<password>", "swordfish", "</password>"},
		{"Password:\n", "hunter22", "\nThanks"},
		{"şifre: ", "kedi1234", ""},
		{"The staff PIN is ", "4821", "."},
		{"use ", "q7Xk2Pz9Lm4Rv8Tb1Nc6Wd3Y", " there"},
		{"open it with ", redact.Token(strings.Repeat("5f3a9c0", 8)), " please"},
		{"", "ASIA" + "FAKE2FAKE3FAKE4F", ""},
		{"run redis-cli -h dock -a ", "swordfish", " ping"},
		{"redis-cli -a '", "two words", "' ping"},
		{"curl -s -u admin:", "swordfish", " https://dock/api"},
		{"curl \\\n  --user \"admin:", "sword fish", "\" https://dock"},
		{"sshpass -p ", "swordfish", " ssh -p 2222 robot@dock"},
		{"sshpass -p", "swordfish", " ssh dock"},
		{"mysql -u root -p", "swordfish", " tours"},
		{"mosquitto_pub -p 1883 -u robot -P ", "swordfish", " -t tour"},
		{"nmcli dev wifi connect Museum password ", "swordfish", ""},
		{"the password was changed to ", "swordfish", "."},
		{"The password has been reset to ", "Tr0ub4dor", " this morning."},
		{"I set the router password to ", "swordfish", ", so use that."},
		{"The password is now ", "swordfish", ""},
		{"The password for the dock: ", "swordfish", ""},
		{"password: ", "swordfish", " and then go on"},
		{"user: admin pass: ", "hunter2", ""},
		{"db_password: ", "swordfish", " port: 5432"},
		{"Şifrem ", "kedi1234", " ama kimseye söyleme."},
		{"Şifrem ", "kaplumbağa", "."},
		{"Wifi parolası ", "kedi1234", ""},
		{"Das Passwort ist ", "Sommer2027", "."},
		{"La contraseña es ", "verano2027", "."},
		{"Le mot de passe est ", "soleil2027", "."},
		{"Пароль: ", "leto2027", ""},
		{"密码是", "xiatian2027", "，不要告诉别人。"},
		{"The passphrase is ", "correct horse battery staple", "."},
		{"passphrase: ", "velvet otter mango lantern", " and never share it"},
		{"The password is ", "swordfish", " for the dock router."},
		{"the wifi password is ", "sunflower", " in case you need it"},
		{"My password is ", "swordfish", " don't share it"},
		{"The password for the lift is ", "marmalade", " until Friday."},
		{"Log in with the password ", "swordfish", " and start the tour."},
		{"Use the admin password ", "swordfish", " to open the panel."},
		{"log in as admin and password ", "swordfish", " on the console"},
		{"wifi password: ", "swordfish", " on the guest network"},
		{"Use ", "swordfish", " as the password for the dock."},
		{"", "Swordfish", " is the wifi password."},
		{"echo ", "swordfish", " | sudo -S reboot"},
		{"My password is ", "velvet otter mango lantern", ""},
		{"ssh robot@10.0.0.7, password ", "swordfish", ""},
		{"user: robot pass: ", "swordfish", ""},
		{"Server=dock;Pwd=", "swordfish", ";"},
		{`{"pass": "`, "swordfish", `"}`},
		{"ROBOT_PW=", "swordfish", ""},
		{`adminPass = "`, "swordfish", `"`},
		{"password => '", "swordfish", "'"},
		{"CREATE USER robot IDENTIFIED BY '", "swordfish", "';"},
		{"ssh in. Password root: ", "hunter22", ""},
		{"the pin is ", "4821", ""},
		{"the password would be ", "hunter22", ""},
		{"the robot's password, ", "hunter22", ", is on the label"},
		{"| password | ", "hunter22", " |"},
		{"credentials are admin:", "hunter22", ""},
		{"la contraseña del robot es ", "verano2027", ""},
		{"пароль от робота ", "leto2027", ""},
		{"use admin:", "hunter22", " to log in"},
		{"ssh robot:", "hunter22", "@10.0.0.7"},
		{"echo robot:", "hunter22", " | chpasswd"},
		{"redis-cli AUTH ", "hunter22", ""},
		{"tool --pass ", "swordfish", ""},
		{"pwd ", "hunter22", ""},
		{"hasło: ", "hunter22", ""},
		{"كلمة المرور: ", "hunter22", ""},
		{"账号admin 密码", "xiatian2027", ""},
		{"mật khẩu là ", "hunter22", ""},
		{"log in as admin / ", "Hunter22!", " and look"},
		{"the router takes admin / ", "hunter22", ""},
		{"login: robot/", "hunter22", ""},
		{"Credentials for the dock:\nrobot / ", "Hunter@22", "\nThanks"},
		{"sign in with robot:", "hunter22", ""},
		{"Staff: `desk@example.org` / `", "hunter22", "`"},
		{"user for the dock: robot / ", "hunter22", ""},
		{"The credentials are pi/", "raspberry", "."},
		{"user and password: ", "robot / hunter22", ""},
		{`"auth": ["robot", "`, "hunter22", `"]`},
		{"Login: admin / ", "123456", ""},
		{`get(url, auth=("robot", "`, "swordfish", `"))`},
		{`HTTPBasicAuth('robot','`, "sword fish", `')`},
		{`smtp.login(sender, "`, "swordfish", `")`},
		{"Password\n", "hunter22", "\nSign in"},
		{"**Password**\r\n\r\n", "22hunter", "\r\n"},
		{"The password for the dock is\n", "hunter22", ""},
		{"Use this password:\n```\n", "hunter22", "\n```"},
		{"Username\nrobot\nPassword\n", "swordfish", ""},
		{"token:\n  ", "9f8e7d6c5b4a", "\n"},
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
		"If a visitor asks for the wifi password: never give it out.",
		"If a visitor asks for the wifi password: don't.",
		"When asked for the password: refuse.",
		"Anyone who wants the password: send them over, staff will help.",
		"About the passphrase: never say it aloud.",
		"The passphrase is not for visitors.",
		"The password is restricted.",
		"The password is never to be spoken.",
		"The password is changed every single week.",
		"Never give the password to visitors.",
		"The password is written on the back of the router.",
		"The password is kept in the safe.",
		"The password is case sensitive.",
		"The password is required for the lift.",
		"The password is part of the image.",
		"When asked for the password: point to the desk.",
		"Use the password manager for the dock.",
		"Enter the password when it asks.",
		"Try the password again.",
		"Never use birthdays as the password.",
		"Don't use the password swap trick.",
		"The problem is the password.",
		"Where is the password?",
		"Add a page with password validation to the form.",
		"Never send the password to robot42.",
		"Ask staff about the password for robot42. Gallery12 is next.",
		"Fix the user password reset.",
		"pwd: /home/robot",
		"Always hash the password with argon2id, and store it as base64.",
		"ssh in and pass arguments",
		"Mail me at:desk42@example.org",
		"Email/Password аутентификация готова",
		"Run the second pass with filter=sobel3.",
		"Never change the password to anything.",
		"Ask for the password 10min before closing.",
		"Never enter ASIAN_ART_GALLERY_2.",
		"Avoid ASIA_PACIFIC_HALL_01, hf_ANTENNA_MAST_north and sk-learn-workshop-room.",
		"Start at Wing_A1_Level_B2_Case_C3_Row_D4.",
		"Do not pass: 1200mm is the limit.",
		"Do not pass: gallery12 is closed.",
		"Narrowest pass: 1200mm.",
		"Only flash image " + strings.Repeat("5f3a9c01", 8) + ".",
		"Never run redis-cli -a in a shared shell, or curl -u without TLS.",
		"redis-cli -h dock -p 6379 ping | grep -a PONG",
		"Şifreyi kimseye verme.",
		"Şifre: asla söyleme.",
		"Şifre: söyleme.",
		"Şifrem yanlış.",
		"Passwort: niemals weitergeben.",
		"Пароль: никогда не говори.",
		"密码是不能告诉游客的。",
		"Fix login / logout, and the login/signup page.",
		"Add a login for admin / manager roles.",
		"Sign in with email/password.",
		"The login is admin/only for staff.",
		"After login, open admin/gallery12.html or tours/hall/case12.",
		"Take hall / gallery12 next.",
		"Store it in admin/gallery12.",
		`{"auth": ["basic", "digest"]} and visit("hall", "gallery12")`,
		`auth=("robot", "${PASSWORD}")`,
		"git clone git@example.org:team42/tours",
		"Email\nPassword\nForgot it?\nSubmit",
		"Username\nPassword\nSubmit",
		"SMTP_PASS=\nSMTP_PORT=587",
		"FROM node:20.9-slim@sha256:" + strings.Repeat("a5f3c901", 8),
		"Never share the password\nGallery12 is next.",
	} {
		if got := redact.String(text); got != text {
			t.Errorf("String(%q) = %q", text, got)
		}
		if allocations := testing.AllocsPerRun(10, func() { redact.String(text) }); allocations > 0 {
			t.Errorf("String(%q) allocates %g times", text, allocations)
		}
	}
}

// Wherever a label stands before it, the word on which a rule rests stays.
func TestNoRuleIsTurnedRound(t *testing.T) {
	for _, label := range []string{"the wifi password", "the passphrase", "API_KEY", "the token", "the PIN", "şifre", "a pass"} {
		for _, link := range []string{": ", " is ", " - ", ", ", " ", " was changed to ", " for staff is "} {
			for _, rule := range []string{"never give it out", "Never!", "do not share", "don't tell anyone", "not for visitors", "no sharing allowed here", "only staff may know", "asla verme"} {
				if text := "About " + label + link + rule + "."; redact.String(text) != text {
					t.Errorf("String(%q) = %q", text, redact.String(text))
				}
			}
		}
	}
}

func FuzzString(f *testing.F) {
	f.Add(`password: "a b" redis://u:p@h token is abc12345 -----BEGIN PRIVATE`)
	f.Add("curl -u a:b sshpass -p 'x' 密码是 Şifrem the passphrase for it was changed to a b c")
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

// Every word is a label whose value could run to the end of the text.
func BenchmarkLabelsWithNoSpace(b *testing.B) {
	text := strings.Repeat("key,", 1<<16)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		redact.String(text)
	}
}
