"""Bytes to text, for every file that a user hands us."""

import chardet

# What Excel and Notepad write. Allowing other one-byte code pages would turn a lone £ into Ł or Ј.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030", "cp932")


def decode_text(data: bytes) -> str:
    """The text of a file, without its byte order mark."""
    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)["encoding"]
    return data.decode(encoding or "utf-8", errors="replace")
