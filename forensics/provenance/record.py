"""A file's provenance, as the verdict table and the reader get it. extension/provenance/record.ts is its twin."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Step:
    """One signed manifest in the file's history."""

    signer: str | None
    time: str | None
    tool: str | None
    actions: list[str]
    thumbnails: list[str]  # of its ingredients, as data: addresses
    trusted: bool  # it, and each step from it to this file, is intact and from a trusted signer


@dataclass(frozen=True)
class Provenance:
    c2pa: str = "none"
    signer: str | None = None
    says_ai: bool = False
    generator: str | None = None
    signed_origin: str | None = None  # generated, edited or captured, on the word of trusted signers only
    note: str | None = None  # the state of the credentials in plain words
    prompt: str | None = None
    settings: str | None = None
    history: list[Step] = field(default_factory=list)  # oldest first
