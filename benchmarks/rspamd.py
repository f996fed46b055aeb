"""rspamd with only its Bayes classifier, and the Redis that it learns in, both on loopback."""

import json
import os
import select
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

from benchmarks import rig
from tests.servers.process import HOST, ServerProcess, free_port

REQUESTS_AT_ONCE = 4

# No modules, rules or maps are named, so none is loaded. The classifier and the limits are those
# of the stock config, but it learns every message, and not only those that it had wrong.
CONFIG = """
options {{
    filters = "";
    dns {{ nameserver = ["{host}:{dns}"]; }}
    url_tld = "${{SHAREDIR}}/effective_tld_names.dat";
    classify_headers = ["User-Agent", "X-Mailer", "Content-Type", "X-MimeOLE"];
    words_decay = 600;
    pidfile = "{folder}/pid";
    tempdir = "{folder}";
    hs_cache_dir = "{folder}";
}}
logging {{ type = "console"; level = "error"; }}
actions {{ reject = 15; }}
worker "normal" {{ bind_socket = "{host}:{scanner}"; count = {cores}; }}
worker "controller" {{ bind_socket = "{host}:{controller}"; secure_ip = "{host}"; }}
classifier "bayes" {{
    tokenizer {{ name = "osb"; }}
    backend = "redis";
    servers = "{host}:{redis}";
    new_schema = true;
    min_tokens = 11;
    min_learns = 200;
    statfile {{ symbol = "BAYES_HAM"; spam = false; }}
    statfile {{ symbol = "BAYES_SPAM"; spam = true; }}
}}
"""


class _Server(ServerProcess):
    def __init__(self):
        super().__init__(Path("/usr"))

    def cpu(self):
        """Seconds so far, with those of its workers."""
        group = subprocess.check_output(["pgrep", "--pgroup", str(self._process.pid)], text=True)
        return sum(map(rig.cpu_of, group.split()))

    def _greets(self):
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0


class _Redis(_Server):
    def clear(self):
        flush = ["redis-cli", "-h", HOST, "-p", str(self.port), "flushall"]
        subprocess.run(flush, check=True, capture_output=True)

    def _command(self):
        return ["redis-server", "--bind", HOST, "--port", str(self.port), "--save", ""]


class _Rspamd(_Server):
    def __init__(self, redis, dns_port):
        super().__init__()
        self._redis, self._controller = redis, free_port()
        ports = {"scanner": self.port, "controller": self._controller}
        ports |= {"redis": redis.port, "dns": dns_port}
        config = CONFIG.format(host=HOST, folder=self.folder, cores=os.process_cpu_count(), **ports)
        self._write("rspamd.conf", config)

    def train(self, good, spam):
        self._redis.clear()
        requests = [("/learnham", raw) for raw in good] + [("/learnspam", raw) for raw in spam]
        return self._cost(self._controller, requests, lambda answer: answer.get("success"))

    def classify(self, mail):
        def has_verdict(answer):
            return {"BAYES_HAM", "BAYES_SPAM"} & answer.get("symbols", {}).keys()

        return self._cost(self.port, [("/checkv2", raw) for raw in mail], has_verdict)

    def _cost(self, port, requests, worked):
        """The CPU time is that of the two servers, and leaves out the client's."""

        def ask(request):
            with closing(HTTPConnection(HOST, port, timeout=120)) as connection:
                connection.request("POST", *request)
                return bool(worked(json.loads(connection.getresponse().read() or "{}")))

        start, used = time.perf_counter(), self.cpu() + self._redis.cpu()
        with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
            done = sum(pool.map(ask, requests))
        # It passes over a message with few words, or one that it has learned already.
        assert done > len(requests) / 2, f"only {done} of {len(requests)}:\n{self.log()[-2000:]}"
        return rig.Cost(time.perf_counter() - start, self.cpu() + self._redis.cpu() - used, 0)

    def _command(self):
        folders = [f"--var={name}={self.folder}" for name in ("DBDIR", "RUNDIR", "LOCAL_CONFDIR")]
        return ["rspamd", "--no-fork", "--config", self.folder / "rspamd.conf", *folders]


@contextmanager
def rspamd():
    """Its only name server is a socket of ours, which must hear nothing."""
    with socket.socket(type=socket.SOCK_DGRAM) as dns, _Redis() as redis:
        dns.bind((HOST, 0))
        redis.start()
        with _Rspamd(redis, dns.getsockname()[1]) as server:
            server.start()
            yield server
        assert not select.select([dns], [], [], 0)[0], "rspamd has looked up a name"
