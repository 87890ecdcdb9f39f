package figure

import (
	"bufio"
	"context"
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

// browser drives headless Chromium by its DevTools protocol, over a pair of pipes.
type browser struct {
	t       *testing.T
	out     *os.File
	in      *bufio.Reader
	session string
	calls   int

	loaded    bool
	requested []string
}

func openBrowser(t *testing.T) *browser {
	var program string
	for _, name := range []string{"google-chrome", "chromium-browser", "chromium"} {
		if path, err := exec.LookPath(name); err == nil {
			program = path
		}
	}
	if program == "" || runtime.GOOS == "windows" {
		t.Skip("this needs Chromium on the PATH, and pipes that a child can inherit")
	}
	profile := must(os.MkdirTemp("", "chromium")) // not TempDir, which fails if a last file lands late
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--remote-debugging-pipe", "--user-data-dir=" + profile,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // without which it will not run as root
	}
	commands, out, err := os.Pipe()
	in, replies, err2 := os.Pipe()
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	chromium := exec.CommandContext(ctx, program, args...)
	chromium.ExtraFiles = []*os.File{commands, replies}
	if err != nil || err2 != nil || chromium.Start() != nil {
		t.Fatal("cannot start", program, err, err2)
	}
	commands.Close()
	replies.Close()
	t.Cleanup(func() {
		out.Close() // it quits when its pipe closes
		_ = chromium.Wait()
		cancel()
		in.Close()
		os.RemoveAll(profile)
	})
	b := &browser{t: t, out: out, in: bufio.NewReader(in)}
	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", object{"url": "about:blank"}, &tab)
	b.call("Target.attachToTarget", object{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	b.call("Network.enable", nil, nil)
	b.call("Page.enable", nil, nil)
	// The page must behave of itself, and not only because its policy forbids more.
	b.call("Page.setBypassCSP", object{"enabled": true}, nil)
	return b
}

type object = map[string]any

type message struct {
	ID     int
	Method string
	Params struct{ Request struct{ URL string } }
	Result json.RawMessage
	Error  object
}

func (b *browser) receive() (m message) {
	b.t.Helper()
	text, err := b.in.ReadBytes(0)
	if err != nil || json.Unmarshal(text[:len(text)-1], &m) != nil || m.Error != nil {
		b.t.Fatalf("Chromium said %.200q: %v", text, err)
	}
	switch m.Method {
	case "Page.loadEventFired":
		b.loaded = true
	case "Network.requestWillBeSent":
		b.requested = append(b.requested, m.Params.Request.URL)
	}
	return m
}

func (b *browser) call(method string, params object, result any) {
	b.t.Helper()
	b.calls++
	request := object{"id": b.calls, "method": method}
	if params != nil {
		request["params"] = params
	}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	must(b.out.Write(append(must(json.Marshal(request)), 0)))
	reply := b.receive()
	for reply.ID != b.calls {
		reply = b.receive()
	}
	if result != nil && json.Unmarshal(reply.Result, result) != nil {
		b.t.Fatalf("%s gave %.200s", method, reply.Result)
	}
}

// open shows a file, and returns its address.
func (b *browser) open(name string, content []byte) string {
	path := filepath.Join(b.t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		b.t.Fatal(err)
	}
	address := (&url.URL{Scheme: "file", Path: path}).String()
	b.loaded, b.requested = false, nil
	for b.call("Page.navigate", object{"url": address}, nil); !b.loaded; {
		b.receive()
	}
	return address
}

func (b *browser) evaluate(script string) any {
	var reply struct {
		Result           struct{ Value any }
		ExceptionDetails object
	}
	if b.call("Runtime.evaluate", object{"expression": script, "returnByValue": true}, &reply); reply.ExceptionDetails != nil {
		b.t.Fatalf("%s: %v", script, reply.ExceptionDetails)
	}
	return reply.Result.Value
}
