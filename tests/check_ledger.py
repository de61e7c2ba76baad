"""Verifies a root by docs/formats.md, with ssh-keygen and no loom.

Usage: check_ledger.py ROOT

It reads the charter, the ledger and the stops, so every message may have been pruned. It trusts the
first version of the charter, and prints that version's id: compare it with one that you know.
"""

import base64
import contextlib
import hashlib
import json
import re
import subprocess
import sys
import tempfile
import textwrap
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]
SCOPE = ("tools", "intensity", "documents", "paths", "forbid", "lock", "absent", "permits")


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def sha256(value: object) -> str:
    return hashlib.sha256(compact(value).encode()).hexdigest()


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def present(record: Json, keys: tuple[str, ...]) -> Json:
    return {key: record[key] for key in keys if record.get(key)}


def records(path: Path) -> list[Json]:
    lines = path.read_text("utf-8-sig").splitlines() if path.exists() else []
    return [json.loads(line) for line in lines if line.startswith("{")]


def batch_in(data: str) -> Any:
    """The statement in a signature's reserved field, by which one touch signs several."""
    with contextlib.suppress(ValueError):
        rest, field = base64.b64decode(data)[10:], b""
        for _ in ("key", "namespace", "reserved"):
            end = 4 + int.from_bytes(rest[:4], "big")
            field, rest = rest[4:end], rest[end:]
        return json.loads(field)
    return None


def is_signed(statement: object, signature: str | None, signers: list[str]) -> bool:
    data = textwrap.fill(re.sub(r"-----[A-Z ]+-----|\s", "", signature or ""), 70)
    batch = batch_in(data)
    if isinstance(batch, list) and batch[:2] == ["loom/2", "batch"]:
        if sha256(statement) not in batch[-1]:
            return False
        statement = batch
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "signers").write_text("\n".join(signers) + "\n")
        armored = f"-----BEGIN SSH SIGNATURE-----\n{data}\n-----END SSH SIGNATURE-----\n"
        Path(folder, "signature").write_text(armored)
        verify = ["ssh-keygen", "-Y", "verify", "-n", "axm-loom", "-I", "captain"]
        verify += ["-f", "signers", "-s", "signature"]
        text = compact(statement).encode()
        done = subprocess.run(verify, input=text, cwd=folder, capture_output=True, check=False)
    return done.returncode == 0


class Charter:
    """The versions that follow from the first, and what they say."""

    def __init__(self, lines: list[Json]) -> None:
        self.versions: dict[str, Json] = {}
        self.rejected = list(lines)
        while line := next(filter(self.may_follow, self.rejected), None):
            self.versions[sha256(["loom/2", "charter", line["charter"]])] = line["charter"]
            self.rejected = [it for it in self.rejected if it != line]
        self.accepted = {it for text in self.versions.values() for it in text["accepted"]}

    def heads(self) -> list[Json]:
        followed = {it for text in self.versions.values() for it in text["previous"]}
        return [text for name, text in self.versions.items() if name not in followed]

    def has_listed(self, text: Json, signer: str) -> bool:
        earlier = (self.versions[it] for it in text["previous"])
        return signer in text["signers"] or any(self.has_listed(it, signer) for it in earlier)

    def signers(self) -> list[str]:
        heads = self.heads()
        listed = [signer for head in heads for signer in head["signers"]]
        return [
            signer
            for signer in listed
            if all(signer in it["signers"] or not self.has_listed(it, signer) for it in heads)
        ]

    def may_follow(self, line: Json) -> bool:
        text = line["charter"]
        if not text["previous"]:
            keys = [] if self.versions else text["signers"]
        elif all(it in self.versions for it in text["previous"]):
            keys = [key for it in text["previous"] for key in self.versions[it]["signers"]]
        else:
            return False
        return is_signed(["loom/2", "charter", text], line["signature"], keys)


def terms_of(row: Json) -> Json:
    name = row["source_ref"].rsplit("/", 1)[-1]
    slug = re.sub(r"^.*?-A\d+(-\d\d){4}-|\.[^.]*$", "", name)
    return {
        "name": name,
        "parties": sorted(row["parties"]),
        "agreement": tidy(row["agreement"]),
        "mode": row["mode"],
        "topic": tidy(row.get("topic", slug).lower()),
        "superseded": sorted(filter(None, [row["supersedes"], *row.get("also_supersedes", [])])),
        "scope": present(row, SCOPE) if row.get("v") == 2 else {},
    }


def digest_of(terms: Json, revokes: str | None = None) -> str:
    common = [terms[key] for key in ("name", "parties", "agreement", "mode", "topic")]
    items = (
        ["revoke", *common, [revokes]] if revokes else ["keystone", *common, terms["superseded"]]
    )
    return sha256(["loom/2", *items, terms["scope"]] if terms.get("scope") else ["loom/1", *items])


def id_of(terms: Json, revokes: str | None = None) -> str:
    stamp = re.search(r"-A\d+-(\d\d)-(\d\d)-(\d\d)-(\d\d)-", terms["name"])
    digits = "{}{}-{}{}".format(*stamp.groups()) if stamp else ""
    return f"AXM-K-{digits}-{digest_of(terms, revokes)[:10]}"


def is_answered(verdict: str, keystone: str, terms: Json, answer: Json, charter: Charter) -> bool:
    words = answer.get("conditions" if verdict == "seal" else "reason", "")
    statement = ["loom/1", verdict, digest_of(terms), answer.get("source_sha256", ""), words]
    if keystone != id_of(terms):
        statement.append(keystone)
    rest = present(answer, ("leaves", "replaces"))
    if verdict == "seal" and not terms["scope"] and (scope := present(answer, SCOPE)):
        rest["scope"] = scope
    if rest:
        statement.append(rest)
    is_listed = sha256(statement) in charter.accepted
    return is_listed or is_signed(statement, answer.get("signature"), charter.signers())


def covers(word: Json, row: Json, versions: list[Json]) -> bool:
    def sentence(text: str) -> str:
        return re.sub(r"[.。]$", "", tidy(text.upper().lower())).rstrip()

    given, terms, scope = word["signed_for"], terms_of(row), present(row, SCOPE)
    scope.pop("absent", None)
    codes = {party.split("-")[0] for party in row["parties"]}
    retired = {
        old: new for it in versions for old, new in it["settings"].get("retired", {}).items()
    }
    allowed = set(given["parties"] or codes)
    for _ in retired:
        allowed |= {retired.get(code) for code in allowed}
    return (
        word["file"] in row["consent_refs"]
        and sentence(given["agreement"]) == sentence(row["agreement"])
        and given["topic"] == terms["topic"]
        and row["mode"] in (given["mode"], "direction-change")
        and codes <= allowed
        and set(terms["superseded"]) <= set(given["may_replace"])
        and scope in (given["scope"], {**given["scope"], "intensity": "critical"})
    )


def has_consent(party: str, row: Json, versions: list[Json]) -> bool:
    keys = [f"captain {text['agents'][party]}" for text in versions if party in text["agents"]]
    for word in row.get("consents", []):
        items = [word[key] for key in ("party", "file", "sha256", "signed_for")]
        if word["party"] == party and covers(word, row, versions):
            return is_signed(["loom/2", "word", *items], word["signature"], keys)
    return False


def row_faults(row: Json, rows: list[Json], charter: Charter) -> Iterator[str]:
    terms, revokes = terms_of(row), row.get("revokes")
    if "v" in row and row["id"] != id_of(terms, revokes):
        yield "its id does not come from its terms"
    for word in row.get("consents", []):
        if not has_consent(word["party"], row, list(charter.versions.values())):
            yield f"the consent of {word['party']} is not signed for these terms"
    if revokes:
        copies = [terms_of(it) for it in rows if it["id"] == revokes]
        copies = [it for it in copies if id_of(it, revokes) == row["id"]] or [terms]
        if not any(is_answered("void", revokes, it, row, charter) for it in copies):
            yield "its void is not the Captain's"
    elif row["ratified_by"] == "captain-seal":
        copies = [it for it in rows if it["id"] == row["id"]]
        if not any(is_answered("seal", row["id"], terms_of(it), it, charter) for it in copies):
            yield "its seal is not the Captain's"
        elif row.get("conditions") and not is_answered("seal", row["id"], terms, row, charter):
            yield "the conditions of its seal are not the Captain's"
    elif row["mode"] == "direction-change":
        yield "it changes direction with no seal"
    elif sha256(row) not in charter.accepted:
        for party in (it.split("-")[0] for it in row["parties"]):
            has_key = any(party in head["agents"] for head in charter.heads())
            if has_key and not has_consent(party, row, charter.heads()):
                yield f"it lacks the signed consent of {party}"


def main(root: Path) -> int:
    charter = Charter(records(root / "loom-charter.jsonl"))
    if charter.rejected or not charter.versions:
        print("charter: there is none, or a version is not signed with a key of the one before")
        return 1
    ledger = root / charter.heads()[0]["settings"]["paths"]["keystones"]
    rows = records(ledger)
    faults = [f"{row['id']}: {it}" for row in rows for it in row_faults(row, rows, charter)]
    voids = [it for it in records(ledger.with_name("stops.jsonl")) if it["kind"] == "void"]
    for void in voids:
        if not is_answered("void", void["keystone"], void["terms"], void, charter):
            faults.append(f"{void['keystone']}: its void is not the Captain's")
    sound = f"{len(rows)} rows and {len(voids)} voids are sound"
    print("\n".join(faults) or f"{sound}, under the charter {next(iter(charter.versions))}")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
