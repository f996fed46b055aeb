"""A strict OAuth2 server on loopback. Like Microsoft's, it replaces a refresh token at each use."""

import base64
import hashlib
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

CLIENT_ID, CLIENT_SECRET = "app", "the-apps-secret"


class AuthorizationServer(ThreadingHTTPServer):
    """Whoever visits /authorize, or is polled for twice at /token, consents as `user`."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.reset(None)
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def reset(self, user):
        self.user = user
        self.consents = True
        self.rotates = True
        self.basic_only = False  # whether it takes the client's secret only by HTTP Basic
        self.lifetime = 3600
        self.delay = 0
        self.next_answers = []  # (status, body) to give at /token in place of the real ones
        self.issued = [CLIENT_SECRET]  # every secret there is
        self.refreshes = 0
        self.access_tokens, self.refresh_tokens, self._codes = set(), set(), {}

    def block(self, *, device=False):
        """The config's oauth2 block."""
        return {
            "client_id": CLIENT_ID,
            "client_secret": CLIENT_SECRET,
            "scope": "mail",
            "authorize_url": f"{self.url}/authorize",
            "token_url": f"{self.url}/token",
        } | ({"device_url": f"{self.url}/device"} if device else {})

    def revoke(self):
        self.access_tokens.clear()
        self.refresh_tokens.clear()

    def authorize(self, form):
        self.asked = form
        assert (form["response_type"], form["code_challenge_method"]) == ("code", "S256")
        assert (form["client_id"], form["scope"]) == (CLIENT_ID, "mail")
        self._codes[code := self._secret()] = form["code_challenge"], form["redirect_uri"]
        answer = {"code": code} if self.consents else {"error": "access_denied"}
        return 302, f"{form['redirect_uri']}?{urlencode(answer | {'state': form['state']})}"

    def device(self, form):
        assert (form["client_id"], form["scope"]) == (CLIENT_ID, "mail")
        self._codes[code := self._secret()] = "pending"
        shown = {"user_code": "WDJB-MJHT", "verification_uri": f"{self.url}/activate"}
        return 200, {"device_code": code, "expires_in": 60, "interval": 0.01, **shown}

    def token(self, form):
        time.sleep(self.delay)
        if self.next_answers:
            return self.next_answers.pop(0)
        if (form.get("client_id"), form.get("client_secret")) != (CLIENT_ID, CLIENT_SECRET):
            return 401, {"error": "invalid_client"}
        kind = form["grant_type"].rpartition(":")[2]
        if refusal := getattr(self, f"_check_{kind}")(form):
            return 400, {"error": refusal, "error_description": f"Refused: {form}"}
        self.access_tokens.add(token := self._secret())
        reply = {"access_token": token, "token_type": "Bearer", "expires_in": self.lifetime}
        if self.rotates or kind != "refresh_token":
            self.refresh_tokens = {refresh_token := self._secret()}
            reply["refresh_token"] = refresh_token
        return 200, reply

    def introspect(self, form):
        active = form["token"] in self.access_tokens
        return 200, {"active": str(active).lower(), "username": self.user}

    def _check_authorization_code(self, form):
        digest = hashlib.sha256(form["code_verifier"].encode()).digest()
        proof = base64.urlsafe_b64encode(digest).rstrip(b"=").decode(), form["redirect_uri"]
        return None if self._codes.pop(form["code"], None) == proof else "invalid_grant"

    def _check_device_code(self, form):
        if self._codes.pop(form["device_code"], None):
            return "authorization_pending"
        return None if self.consents and form["device_code"] in self.issued else "access_denied"

    def _check_refresh_token(self, form):
        self.refreshes += 1
        return None if form["refresh_token"] in self.refresh_tokens else "invalid_grant"

    def _secret(self):
        self.issued.append(secrets.token_urlsafe())
        return self.issued[-1]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._answer(urlsplit(self.path).query)

    def do_POST(self):
        self._answer(self.rfile.read(int(self.headers["Content-Length"])).decode())

    def _answer(self, form):
        endpoint = getattr(self.server, urlsplit(self.path).path.strip("/"))
        fields = dict(parse_qsl(form))
        if self.server.basic_only and fields.pop("client_secret", None) is None:
            login = base64.b64decode(self.headers.get("Authorization", "Basic ")[6:]).decode()
            fields["client_secret"] = login.removeprefix(f"{CLIENT_ID}:")
        status, answer = endpoint(fields)
        body = (answer if isinstance(answer, str) else json.dumps(answer)).encode()
        self.send_response(status)
        if status // 100 == 3:
            self.send_header("Location", answer)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
