"""Stand-ins for Prolific and SONA on the loopback interface. Like the real Prolific, it pays a retry too.

    python -m tests.support.recruiter_mock [PORT]

serves a page on which you can take a study as a participant, and see what has been paid.
"""

import json
import re
import secrets
import sys
import threading
import time
from collections import defaultdict
from decimal import Decimal
from functools import cache
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

TOKEN = "mock-prolific-token-0123456789"
STUDY = "5" * 24
CREDIT_TOKEN = "mockcredittoken0123456789"
SONA_URL = (
    "https://school.sona-systems.com/services/SonaAPI.svc/WebstudyCredit"
    f"?experiment_id=12&credit_token={CREDIT_TOKEN}&survey_code=XXXX"
)
SONA_REPLY = (
    '<WebstudyCreditResponse xmlns="urn:api"><WebstudyCreditResult xmlns:a="urn:types">'
    "<a:Errors>{errors}</a:Errors><a:Result>{result}</a:Result></WebstudyCreditResult></WebstudyCreditResponse>"
)


@cache
def signing_key(name):
    return rsa.generate_private_key(65537, 2048)


class RecruiterMock(ThreadingHTTPServer):
    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.environment = {"CROWDWISE_PROLIFIC_URL": self.url, "CROWDWISE_SONA_URL": self.url}
        self.reset()

    def reset(self):
        self.submissions, self.set_up, self.requests = {}, {}, []
        self.bonuses = defaultdict(list)  # every amount ever paid, by participant
        self.credits = []  # survey codes
        self.key_id = "first"
        self.refuse_with = None  # an HTTP status for requests that pay
        self.after_paying = lambda: None  # runs before the reply; may return another status for it

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def enrol(self, study=STUDY):
        """A new participant takes the study. Returns the link's parameters."""
        person, submission = secrets.token_hex(12), secrets.token_hex(12)
        self.submissions[submission] = {
            "id": submission,
            "participant": person,
            "study_id": study,
            "status": "ACTIVE",
        }
        return {"PROLIFIC_PID": person, "STUDY_ID": study, "SESSION_ID": submission}

    def sign(self, ids, audience, seconds=120, key=None):
        claims = {"aud": audience, "exp": time.time() + seconds, "sub": ids["SESSION_ID"], "prolific": ids}
        return jwt.encode(claims, signing_key(key or self.key_id), "RS256", {"kid": self.key_id})

    def answer(self, method, path, query, body, authorised):
        if path == "/.well-known/study/jwks.json":
            key = jwt.algorithms.RSAAlgorithm.to_jwk(signing_key(self.key_id).public_key(), as_dict=True)
            return 200, {"keys": [key | {"kid": self.key_id, "alg": "RS256", "use": "sig"}]}
        if path == "/services/SonaAPI.svc/WebstudyCredit":
            return self._grant_credit(query)
        if not path.startswith("/api/v1/"):
            return self._page(path, query)
        if not authorised:
            return 401, {"error": {"detail": "Invalid token."}}
        if (method, path) == ("POST", "/api/v1/submissions/bonus-payments/"):
            return self._set_up_bonuses(**json.loads(body))
        if method == "POST" and (found := re.fullmatch(r"/api/v1/bulk-bonus-payments/(\w+)/pay/", path)):
            if self.refuse_with:
                return self.refuse_with, {"error": {"detail": "Refused."}}
            for person, amount in self.set_up[found[1]]:
                self.bonuses[person].append(Decimal(amount))
            return self.after_paying() or 202, "The payment will be made shortly."
        submission = self.submissions.get(path.removeprefix("/api/v1/submissions/").rstrip("/"))
        return (200, submission) if submission else (404, {"error": {"detail": "Not found."}})

    def _set_up_bonuses(self, study_id, csv_bonuses):
        rows = [line.split(",") for line in csv_bonuses.splitlines()]
        known = {s["participant"] for s in self.submissions.values() if s["study_id"] == study_id}
        if strangers := [person for person, _ in rows if person not in known]:
            return 400, {"error": {"detail": f"These ids are not in the study: {strangers}"}}
        if len(rows) > 200:
            return 400, {"error": {"detail": "At most 200 participants."}}
        name, cents = secrets.token_hex(12), int(sum(100 * Decimal(amount) for _, amount in rows))
        self.set_up[name] = rows
        return 201, {"id": name, "amount": cents, "fees": cents // 3, "total_amount": cents + cents // 3}

    def _grant_credit(self, query):
        code = query["survey_code"]
        if query["credit_token"] != CREDIT_TOKEN:
            error = f"Invalid experiment_id or credit_token {query['credit_token']}."
        elif code.startswith("9"):
            error = "Invalid survey_code."
        else:
            self.credits.append(code)
            granted = SONA_REPLY.format(errors="", result="<a:credit_status>G</a:credit_status>")
            return self.after_paying() or 200, granted
        return 200, SONA_REPLY.format(errors=f"<a:Message>{error}</a:Message>", result="")

    def _page(self, path, query):
        if path == "/take":
            link, ids = query["link"].strip(), self.enrol()
            for name, value in ids.items():
                link = link.replace(f"{{{{%{name}%}}}}", value)
            link = link.replace("%SURVEY_CODE%", str(1000 + len(self.submissions)))
            return 302, f"{link}&prolific_token={self.sign(ids, query['link'].strip())}"
        if path == "/submissions/complete":
            return 200, f"<h1>Submission received</h1><p>Completion code: {escape(query.get('cc', ''))}"
        paid = "".join(f"<li>{person}: {', '.join(map(str, sums))}" for person, sums in self.bonuses.items())
        return 200, (
            f"<h1>Mock Prolific and SONA</h1><p>API token: {TOKEN}<p>Study id: {STUDY}"
            f"<p>SONA completion URL: {escape(SONA_URL)}"
            '<form action="/take"><label>Study link <input name="link" size="90"></label> '
            "<button>Take part as a new participant</button> (use a browser profile for each)</form>"
            f"<h2>Bonuses paid</h2><ul>{paid}</ul><h2>Credits granted</h2>{escape(', '.join(self.credits))}"
        )


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(address.path)
        authorised = self.headers.get("Authorization") == f"Token {TOKEN}"
        status, reply = self.server.answer(
            self.command, address.path, dict(parse_qsl(address.query)), body, authorised
        )
        content = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        try:
            self.send_response(status)
            if status == 302:
                self.send_header("Location", reply)
            self.send_header("Content-Type", "text/html" if isinstance(reply, str) else "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)
        except ConnectionError:  # the caller gave up, or was killed
            pass

    do_POST = do_GET

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    mock = RecruiterMock(int(sys.argv[1]) if len(sys.argv) > 1 else 8900)
    variables = " ".join(f"{name}={value}" for name, value in mock.environment.items())
    print(f"Start Crowdwise with {variables}\nThen open {mock.url}", flush=True)
    mock.serve_forever()
