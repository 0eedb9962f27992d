package natsio_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/livetest"
	"github.com/depthwatch/depthwatch/depth/lobby"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

func TestOtherSubscribersGetTheFramesToo(t *testing.T) {
	sidecar := host(t)
	source := livetest.Opened(t)(sidecar.Open(depth.Calibration{}))
	client, f := stranger(t, sidecar), livetest.Frame(64, 48, 1)
	subscription, err := client.SubscribeSync("depthwatch.*.frames")
	must(t, err)
	must(t, client.PublishMsg(frame(depth.Bytes(f.Pix), "Width", "64", "Height", "48", "Intrinsics", "33.25,33.5,31.5,24.25")))
	livetest.Expect(t, source, f)
	if message, err := subscription.NextMsg(time.Minute); err != nil || len(message.Data) != 2*64*48 || source.Health().Received != 1 {
		t.Errorf("got %v, and the sidecar %+v", err, source.Health())
	}
}

func TestACrowdKeepsNobodyOut(t *testing.T) {
	sidecar := host(t)
	source := livetest.Opened(t)(sidecar.OpenReports())
	before := stranger(t, sidecar)
	for range 2 * lobby.Size {
		conn, err := net.Dial("tcp", strings.TrimPrefix(sidecar.URL(), "nats://"))
		must(t, err)
		t.Cleanup(func() { conn.Close() })
	}
	for _, client := range []*nats.Conn{stranger(t, sidecar), before} {
		must(t, client.Publish("depthwatch.robot.robot", []byte(`{"waypoint":3}`)))
		livetest.Report(t, source)
	}
}

func TestTheProtocolByHand(t *testing.T) {
	const report = "PUB depthwatch.robot.robot 14\r\n{\"waypoint\":3}\r\n"
	signIn := func(token string, verbose bool) string {
		return fmt.Sprintf("connect {\"auth_token\":%q,\"verbose\":%t}\r\n", token, verbose)
	}
	for name, test := range map[string]struct {
		text, answer string
		taken        bool
	}{
		"signed in":          {signIn(token, false) + report, "PONG", true},
		"verbose":            {signIn(token, true) + report, "+OK +OK PONG", true},
		"another's subject":  {signIn(token, false) + fmt.Sprintf("PUB other %d\r\n%s\r\n", len(report), report), "PONG", false},
		"not signed in":      {report, "-ERR", false},
		"a wrong token":      {signIn("hunter2", false) + report, "-ERR", false},
		"too large":          {signIn(token, false) + "PUB depthwatch.robot.robot 99999999\r\n", "-ERR", false},
		"longer than stated": {signIn(token, false) + strings.Replace(report, "}", "}   ", 1), "", false},
	} {
		t.Run(name, func(t *testing.T) {
			sidecar := host(t)
			source := livetest.Opened(t)(sidecar.OpenReports())
			conn, err := net.Dial("tcp", strings.TrimPrefix(sidecar.URL(), "nats://"))
			must(t, err)
			defer conn.Close()
			lines := bufio.NewScanner(conn)
			lines.Scan() // INFO
			_, err = io.WriteString(conn, test.text+"PING\r\n")
			must(t, err)
			var answer []string
			for lines.Scan() {
				verb, _, _ := strings.Cut(lines.Text(), " ")
				if answer = append(answer, verb); verb != "+OK" {
					break
				}
			}
			must(t, sidecar.PublishReport(depth.Report{Waypoint: "last"}))
			first := livetest.Report(t, source).Waypoint
			if got := strings.Join(answer, " "); got != test.answer || (first == "3") != test.taken {
				t.Errorf("the answer is %q, and the first waypoint %q", got, first)
			}
		})
	}
}

func TestSummariesAreWantedWhileAClientSubscribes(t *testing.T) {
	sidecar := host(t)
	client := stranger(t, sidecar)
	for _, subject := range []string{"depthwatch.other.summary", "depthwatch.*.summary"} {
		if sidecar.SummaryWanted() {
			t.Errorf("they are wanted before %s", subject)
		}
		_, err := client.SubscribeSync(subject)
		must(t, errors.Join(err, client.Flush()))
	}
	if !sidecar.SummaryWanted() {
		t.Error("they are not wanted")
	}
	client.Close()
	testenv.Eventually(t, "they are wanted no more", func() bool { return !sidecar.SummaryWanted() })
}

func TestEveryKindOfSubscriberGetsItsSummaries(t *testing.T) {
	const subject = "depthwatch.robot.summary"
	sidecar := host(t)
	client := stranger(t, sidecar)
	subscribe := func(subject, queue string) *nats.Subscription {
		subscription, err := client.QueueSubscribeSync(subject, queue)
		must(t, errors.Join(err, client.Flush()))
		return subscription
	}
	count := 0
	expect := func(subscriptions ...*nats.Subscription) {
		t.Helper()
		count++
		summary := strings.Repeat(fmt.Sprint(count), 3000*count)
		sidecar.PublishSummary([]byte(summary))
		for _, subscription := range subscriptions {
			if message, err := subscription.NextMsg(time.Minute); err != nil || message.Subject != subject || string(message.Data) != summary {
				t.Fatalf("summary %d on %s: got %.50v and %v", count, subscription.Subject, message, err)
			}
		}
	}
	plain, twin, wild := subscribe(subject, ""), subscribe(subject, ""), subscribe("depthwatch.>", "")
	expect(plain, twin, wild)
	must(t, errors.Join(twin.Unsubscribe(), client.Flush()))
	expect(plain, wild)
	grouped := subscribe(subject, "group")
	expect(plain, wild, grouped)
	must(t, errors.Join(grouped.Unsubscribe(), wild.AutoUnsubscribe(count+1), client.Flush()))
	expect(plain, wild)
	expect(plain)
}
