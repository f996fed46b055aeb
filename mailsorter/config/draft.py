"""A config that is not written yet. It can be tried first, so that what is saved works."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from mailsorter.config import private
from mailsorter.config.loading import parse
from mailsorter.config.places import system_unit
from mailsorter.config.settings import Account

HEADING = """\
# mailsorter's config. After a change, run `mailsorter check`, then reload or restart it.
# Relative paths start at this file. `mailsorter schema` lists every setting.
accounts:
"""
SUGGESTIONS = {
    "bulk_folder": "Later                 # for newsletters and notices that you do not read",
    "file_into": '[Receipts, "Lists/*"]   # folders that it may file good mail into',
    "unknown_folder": "Unsure             # for mail that it is unsure about; INBOX turns it off",
    "allow": "[boss@example.com]          # senders and domains that are never spam",
    "block": "[example.net]               # and those that always are",
    "digest": "weekly                     # a summary in the inbox",
}


@dataclass
class Draft:
    path: Path
    name: str
    settings: dict[str, Any] = field(default_factory=dict)  # with secrets in the clear

    def account(self) -> Account:
        return parse(self._text(self.settings).encode(), self.path).accounts[self.name]

    def files(self) -> dict[Path, str]:
        """What saving would write. Each secret gets a file of its own, and the config is last."""
        files: dict[Path, str] = {}
        settings = self._with_files_beside(self.settings, files)
        return files | {self.path: self._text(settings)}

    def save(self) -> None:
        # The service must read its config and certificate. systemd hands it the secrets.
        for_service = system_unit(self.path)
        if for_service and not self.path.parent.exists():
            self.path.parent.mkdir()
            self.path.parent.chmod(0o755)
        for path, text in self.files().items():
            private.replace_file(path, text)
            if for_service and path.suffix != ".secret":
                path.chmod(0o644)

    def _with_files_beside(self, block: dict[str, Any], files: dict[Path, str]) -> dict[str, Any]:
        kept = {}
        for key, value in block.items():
            if isinstance(value, dict):
                value = self._with_files_beside(value, files)
            elif key in ("password", "client_secret"):
                key, value = f"{key}_file", self._put_beside(files, "secret", f"{value}\n")
            elif key.endswith("_file") and self._hidden_from_service(Path(value)):
                ending = "pem" if key == "ca_file" else "secret"
                value = self._put_beside(files, ending, Path(value).read_text("utf-8"))
            kept[key] = value
        return kept

    def _put_beside(self, files: dict[Path, str], ending: str, text: str) -> str:
        """Configs in one folder may have accounts of one name, and must not share their files."""
        configs = (one for kind in ("*.yaml", "*.yml") for one in self.path.parent.glob(kind))
        others = b"\n".join(
            one.read_bytes() for one in configs if one != self.path and one.is_file()
        )
        stem = self.name
        while f"{stem}.{ending}".encode() in others:
            stem += f"-{self.path.stem}"
        files[self.path.with_name(f"{stem}.{ending}")] = text
        return f"{stem}.{ending}"

    def _hidden_from_service(self, file: Path) -> bool:
        return bool(system_unit(self.path)) and file.parent != self.path.parent

    def _text(self, settings: dict[str, Any]) -> str:
        lines = [f"  {_as_yaml(self.name)}:"]
        for key, value in settings.items():
            if isinstance(value, dict):
                lines += [f"    {key}:", *(f"      {k}: {_as_yaml(v)}" for k, v in value.items())]
            else:
                lines.append(f"    {key}: {_as_yaml(value)}")
        lines += [
            f"    # {key}: {text}" for key, text in SUGGESTIONS.items() if key not in settings
        ]
        return HEADING + "\n".join(lines) + "\n"


def _as_yaml(value: object) -> str:
    in_a_list = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=2**30)
    return in_a_list.strip()[1:-1]
