// Package gitea runs real Gitea on loopback. One server serves a whole test
// package, and each test takes a repository of its own:
//
//	var server gitea.Server
//
//	func TestMain(m *testing.M) {
//		defer server.Stop()
//		m.Run()
//	}
//
//	func TestPublish(t *testing.T) { forge := server.NewRepo(t); ... }
package gitea

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/testrig/testforge"
)

// The accounts beside [testforge.Person]. Both can write to every repository.
const (
	Bot      = "bot" // owns the token in [Repo.Env]
	Reviewer = testforge.Writer
)

// patience bounds each wait for Gitea, and is generous for a busy machine.
const patience = 2 * time.Minute

// Server is a Gitea process. Its zero value is ready: it starts on first use,
// and is safe for concurrent use.
type Server struct {
	once     sync.Once
	startErr error
	repos    atomic.Int64

	dir, address string
	account      account
	process      *os.Process
	exited       chan struct{}

	password      string
	tokens        map[string]string // by login
	readOnlyToken string
}

// Stop ends the process, if there is one, and removes its files.
func (s *Server) Stop() {
	if s.process != nil {
		_ = s.process.Kill() // it may have ended already
		<-s.exited
	}
	if s.dir != "" {
		_ = os.RemoveAll(s.dir) // a leftover temporary folder fails no test
	}
}

// URL is the server's root.
func (s *Server) URL() string { return "http://" + s.address }

const config = `RUN_USER = %[1]s
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
ROOT_URL = http://127.0.0.1:%[2]d/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[oauth2]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
[cron.update_checker]
ENABLED = false
[repository]
DEFAULT_REPO_UNITS = repo.code,repo.issues,repo.pulls
[actions]
ENABLED = true
[indexer]
ISSUE_INDEXER_TYPE = db
[queue.push_update]
TYPE = immediate
[log]
LEVEL = Warn
`

func (s *Server) start() error {
	if err := s.install(); err != nil {
		return err
	}
	s.password, s.tokens = rand.Text(), map[string]string{}
	for _, args := range [][]string{
		{"migrate"},
		{"admin", "user", "create", "--admin", "--username", testforge.Person, "--email", testforge.Person + "@example.invalid", "--password", s.password, "--must-change-password=false"},
	} {
		if out, err := s.command(args...).CombinedOutput(); err != nil {
			return fmt.Errorf("gitea %s: %w\n%s", args[0], err, out)
		}
	}
	if err := s.serve(); err != nil {
		return err
	}
	err := errors.Join(s.addToken(testforge.Person), s.addUser(Bot), s.addUser(Reviewer), s.addUser(testforge.Reader), s.addUser(testforge.Outsider))
	if err != nil {
		return err
	}
	s.readOnlyToken, err = s.newToken(Bot, "read:repository", "read:issue", "read:user")
	return err
}

// install fills a folder that Gitea's account owns. The program is copied there
// because that account may not be able to reach the original.
func (s *Server) install() error {
	path, err := exec.LookPath("gitea")
	if err != nil {
		return err
	}
	program, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if s.account, err = findAccount(); err != nil {
		return err
	}
	if s.dir, err = os.MkdirTemp("", "gitea-"); err != nil {
		return err
	}
	free, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	s.address = free.Addr().String()
	settings := filepath.Join(s.dir, "app.ini")
	return errors.Join(
		free.Close(),
		writeProgram(filepath.Join(s.dir, "gitea"), program),
		os.WriteFile(settings, fmt.Appendf(nil, config, s.account.name, free.Addr().(*net.TCPAddr).Port), 0o600),
		s.account.own(s.dir), s.account.own(settings),
	)
}

func (s *Server) command(args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.dir, "gitea"), append([]string{"--config", filepath.Join(s.dir, "app.ini"), "--work-path", s.dir}, args...)...)
	cmd.Dir, cmd.SysProcAttr = s.dir, s.account.attributes()
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "USER=" + s.account.name}
	return cmd
}

func (s *Server) serve() error {
	log, err := os.Create(filepath.Join(s.dir, "web.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	web := s.command("web")
	web.Stdout, web.Stderr = log, log
	if err := web.Start(); err != nil {
		return err
	}
	s.process, s.exited = web.Process, make(chan struct{})
	go func() {
		_ = web.Wait() // it ends by being killed
		close(s.exited)
	}()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if s.call("", http.MethodGet, "/version", nil, nil) == nil {
			return nil
		}
		select {
		case <-s.exited:
			deadline = time.Time{}
		case <-time.After(50 * time.Millisecond):
		}
	}
	said, _ := os.ReadFile(log.Name()) // only to explain the failure
	return fmt.Errorf("gitea web did not come up:\n%s", said)
}

func (s *Server) addUser(login string) error {
	user := fields{"username": login, "email": login + "@example.invalid", "password": s.password, "must_change_password": false}
	if err := s.call(testforge.Person, http.MethodPost, "/admin/users", user, nil); err != nil {
		return err
	}
	return s.addToken(login)
}

func (s *Server) addToken(login string) (err error) {
	s.tokens[login], err = s.newToken(login, "all")
	return err
}

func (s *Server) newToken(login string, scopes ...string) (string, error) {
	var token struct{ SHA1 string }
	header := http.Header{"Authorization": {"Basic " + base64.StdEncoding.EncodeToString([]byte(login+":"+s.password))}}
	err := s.send(header, http.MethodPost, "/api/v1/users/"+login+"/tokens", fields{"name": rand.Text(), "scopes": scopes}, &token)
	return token.SHA1, err
}

type fields = map[string]any

// call sends an API request with the token of login, if that is not "".
func (s *Server) call(login, method, path string, in, out any) error {
	header := http.Header{}
	if login != "" {
		header.Set("Authorization", "token "+s.tokens[login])
	}
	return s.send(header, method, "/api/v1"+path, in, out)
}

func (s *Server) send(header http.Header, method, path string, in, out any) error {
	body, err := json.Marshal(in)
	if err != nil {
		return err
	}
	request, err := http.NewRequest(method, s.URL()+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = header
	request.Header.Set("Content-Type", "application/json")
	response, err := (&http.Client{Timeout: patience}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode >= http.StatusMultipleChoices:
		return fmt.Errorf("%s %s: %s: %s", method, path, response.Status, strings.TrimSpace(string(answer)))
	case out == nil:
		return nil
	}
	return json.Unmarshal(answer, out, json.MatchCaseInsensitiveNames(true))
}
