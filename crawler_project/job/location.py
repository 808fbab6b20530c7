"""Where a job is kept: in its folder, or under a name in a database that workers share."""

import hashlib
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from crawler_project.errors import UsageError
from crawler_project.job.folders import home, locate

_STORE = re.compile(r"(postgres(?:ql)?://)(?:([^:@/]*)(?::[^@/]*)?@)?([^@?]*)(?:\?([^@]*))?")
_STORE_IN_TEXT = re.compile(r"postgres(?:ql)?://\S+")
# PostgreSQL cuts the name of a schema at 63 bytes, and a job's has a prefix.
_NAME = re.compile(r"\w[\w.-]{0,49}", re.ASCII)


@dataclass(frozen=True)
class JobLocation:
    """A job's folder, and for a shared job its database and its name there."""

    folder: Path
    """For a shared job, it holds only what this machine keeps besides, such as the search index."""
    store: str | None = field(default=None, repr=False)
    name: str | None = None

    @staticmethod
    def shared(store: str, name: str, folder: Path | None = None) -> "JobLocation":
        database = hashlib.sha256(shown(store).encode()).hexdigest()[:16]
        return JobLocation(folder or home().absolute() / "shared" / database / name, store, name)

    @property
    def id(self) -> str:
        return self.name or self.folder.name

    @property
    def title(self) -> str:
        if self.store:
            return f"the job {self.name} at {shown(self.store)}"
        return f"the job in {self.folder}"


def location_of(job: str | os.PathLike[str], store: str | None = None) -> JobLocation:
    """The location of the job with this id or folder, or with this name in the ``store``."""
    if store is None:
        return JobLocation(locate(job))
    try:
        return JobLocation.shared(check_store(store), check_name(str(job)))
    except ValueError as error:
        raise UsageError(str(error)) from None


def check_store(url: str) -> str:
    """libpq would take a part of a password with a stray @ or / for a host, and show it."""
    if not url.startswith(("postgresql://", "postgres://")):
        raise ValueError("a store is a URL such as postgresql://user@host/database")
    if not _STORE.fullmatch(url):
        raise ValueError("in a store's user, password and parameters, write @ as %40 and / as %2F")
    return url


def check_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise ValueError("a shared job's name is up to 50 ASCII letters, digits and marks of _.-")
    return name


def shown(store: str) -> str:
    """A store's URL without its passwords."""
    match = _STORE.fullmatch(store)
    if match is None:
        return "postgresql://"
    scheme, user, server, query = match.groups("")
    kept = "&".join(pair for pair in query.split("&") if not _is_secret(pair))
    return f"{scheme}{user}{'@' * bool(user)}{server}{'?' * bool(kept)}{kept}"


def without_passwords(text: str) -> str:
    """A job file's text without the passwords of any stores that it names."""

    def cleaned(found: re.Match[str]) -> str:
        url = found[0].rstrip("\"',}]")
        return shown(url) + found[0].removeprefix(url)

    return _STORE_IN_TEXT.sub(cleaned, text)


def _is_secret(pair: str) -> bool:
    return "=" not in pair or bool(re.search("password|secret|_key", unquote(pair.split("=")[0])))
