"""The questions that `init` asks. An option given on the command line answers its question."""

import re
import sys
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import click

from mailsorter.cli.output import say
from mailsorter.config import kinds
from mailsorter.config.places import absolute
from mailsorter.config.providers import (
    Provider,
    Server,
    provider_of_address,
    provider_of_host,
    server_in_dns,
)
from mailsorter.config.settings import DIGEST, PORTS, SECURITY
from mailsorter.errors import UsageError
from mailsorter.mail.addresses import is_on, respelt

BULK_FOLDER = "Later"
PASSWORD_OPTIONS = ("password_file", "password_env", "password_command")


class Interview:
    def __init__(self, options: dict[str, Any]) -> None:
        self.options = {key: value for key, value in options.items() if value}
        self.has_password = not self.options.keys().isdisjoint(PASSWORD_OPTIONS)
        has_credential = self.has_password or "client_id" in self.options
        self.in_person = not ("address" in self.options and has_credential)
        self._answers: dict[str, Any] = {}
        self.address: str = self._ask("address", "Your mail address", kinds.one_line)
        self._domain = self.address.partition("@")[2]

    def account_name(self) -> str:
        usual = "-".join(re.findall(r"[A-Za-z0-9]+", self.address.partition("@")[0])) or "mail"
        return str(self._option("account", kinds.account_name) or usual)

    def login_settings(self) -> dict[str, Any]:
        """Asked a second time, it offers the first answers to be corrected."""
        known = self._known_server
        # A password goes to a guessed host only if a person has seen the guess.
        guess = f"imap.{self._domain}" if self._domain and self.in_person else None
        host = self._ask("host", "IMAP server", kinds.host, known.host if known else guess)
        known = known if known and host == known.host else None
        provider = known.provider if known else provider_of_address(self.address)
        if not provider and (provider := provider_of_host(host)):
            _introduce(provider)

        security = self._option("security", SECURITY.parse)
        port = self._ask(
            "port", "Port", kinds.port, known.port if known else PORTS[security or "tls"]
        )
        if port != PORTS["tls"]:
            question = "Security (tls, starttls or none)"
            usual = "starttls" if port in (143, 1143) else "tls"
            usual = known.security if known and port == known.port else usual
            security = self._ask("security", question, SECURITY.parse, usual)
        settings = {"host": host, "port": port, "security": security or "tls"}
        if ca_file := self.options.get("ca_file"):
            settings["ca_file"] = str(ca_file)
        settings["username"] = self._ask("username", "User name", kinds.one_line, self.address)
        return settings | self._credential(provider)

    @cached_property
    def _known_server(self) -> Server | None:
        provider = provider_of_address(self.address)
        server = Server.of(provider) if provider else self._server_in_dns()
        if server and server.provider:
            _introduce(server.provider)
        return server

    def _server_in_dns(self) -> Server | None:
        domain = self._domain
        if "host" in self.options or not domain or not (found := server_in_dns(domain)):
            return None
        say(f"The IMAP server of {domain} is {found.host}, port {found.port}, by {found.source}.")
        if is_on([respelt(domain)], found.host):
            return found
        # An answer from DNS can be forged, and the forger's own host would have a good certificate.
        outside = f"{found.host} is outside {domain}."
        if self.in_person and _has_terminal():
            return found if click.confirm(f"{outside} Send your password there?") else None
        options = f"--host {found.host} --port {found.port} --security {found.security}"
        say(f"{outside} To send your password there, give {options}")
        return None

    def certificate(self) -> str | None:
        """The file of a private certificate, if the owner has one."""
        question = "The file with the server's certificate or its CA's (Enter if you have none)"
        while typed := click.prompt(question, default="", show_default=False).strip():
            if (file := absolute(typed, Path())).is_file():
                self.options["ca_file"] = file
                return str(file)
            say(f"There is no file {file}.")
        return None

    def folders_to_file_into(self, own: Sequence[str]) -> list[str]:
        if "file_into" in self.options or not (own and self.in_person):
            return list(self.options.get("file_into", ()))
        say()
        say("It can also file good mail into your own folders, as you have filed it so far:")
        for number, path in enumerate(own, start=1):
            say(f"{number:4}  {path}")

        def chosen(typed: str) -> list[str]:
            words = typed.lower().replace(",", " ").split()
            by_number = {str(number): path for number, path in enumerate(own, start=1)}
            if words in (["all"], ["none"]):
                return list(own) if words == ["all"] else []
            if not set(words) <= by_number.keys():
                raise ValueError(f"must be numbers from 1 to {len(own)}, or all, or none.")
            return [path for number, path in by_number.items() if number in words]

        return list(_prompt("Which? Type their numbers, or all", chosen, "none"))

    def bulk_folder(self, describe: Callable[[str], None]) -> str | None:
        if "bulk_folder" in self.options:
            return str(self._option("bulk_folder", kinds.folder))
        describe(BULK_FOLDER)
        if not self.in_person:
            say(f"To turn that on, add `bulk_folder: {BULK_FOLDER}` to the account in the config.")
            return None
        return BULK_FOLDER if _offer("Turn that on?") else None

    def digest(self, bulk_folder: str | None) -> str | None:
        """It is offered with the bulk folder, since mail that goes there is easily forgotten."""
        if "digest" in self.options or not bulk_folder:
            schedule: str | None = self._option("digest", DIGEST.parse)
            return schedule
        say(f"A digest in the inbox can list what went to {bulk_folder}, so that you miss nothing.")
        if not self.in_person:
            say("To turn that on, add `digest: weekly` or `digest: daily` to the account.")
            return None
        return "weekly" if _offer("Have one each week?") else None

    def _credential(self, provider: Provider | None) -> dict[str, Any]:
        if self.has_password:
            return {key: str(self.options[key]) for key in PASSWORD_OPTIONS if key in self.options}
        oauth2 = self.options.get("oauth2") or (provider and provider.oauth2)
        wanted = "oauth2" in self.options or "client_id" in self.options
        if wanted and not oauth2:
            raise UsageError("--client-id needs --oauth2 google or --oauth2 microsoft.")
        if provider and oauth2 and not wanted:
            question = "Sign in by OAuth2? It needs an app of your own, so a password is quicker"
            wanted = not provider.takes_passwords or click.confirm(question)
        if not wanted:
            return {"password": click.prompt("Password", hide_input=True)}

        block = {
            "provider": oauth2,
            "client_id": self._ask("client_id", "Client id", kinds.one_line),
        }
        if secret_file := self.options.get("client_secret_file"):
            block["client_secret_file"] = str(secret_file)
        elif oauth2 == "google" and self.in_person:
            block["client_secret"] = click.prompt("Client secret", hide_input=True)
        elif oauth2 == "google":
            raise UsageError("Google needs --client-secret-file too.")
        if tenant := self._option("tenant", kinds.host):
            block["tenant"] = tenant
        return {"oauth2": block}

    def _ask(self, key: str, question: str, parse: Callable[[str], Any], usual: Any = None) -> Any:
        if key in self._answers:
            answer = _prompt(question, parse, self._answers[key])
        elif key in self.options:
            answer = self._option(key, parse)
        else:
            answer = _prompt(question, parse, usual) if self.in_person else usual
        if answer is None:
            raise UsageError(f"--{key} is needed for {self.address}.")
        self._answers[key] = answer
        return answer

    def _option(self, key: str, parse: Callable[[str], Any]) -> Any:
        try:
            return parse(self.options[key]) if key in self.options else None
        except ValueError as error:
            raise UsageError(f"--{key}: {error}") from None


def _introduce(provider: Provider) -> None:
    say(f"That is {provider.name}. {provider.advice}")


def _has_terminal() -> bool:
    return sys.stdin.isatty()


def _offer(question: str) -> bool:
    try:
        return click.confirm(question, default=True)
    except click.Abort:
        if _has_terminal():
            raise
        return False  # A script has run out of answers, and has asked for nothing more.


def _prompt(question: str, parse: Callable[[str], Any], usual: object) -> Any:
    while True:
        try:
            return parse(str(click.prompt(question, default=usual and str(usual))))
        except ValueError as error:
            say(f"That {error}")
