"""Bytes to text, for every file that a user hands us."""

import chardet

# What Excel and Notepad write. With every code page allowed, short Western files are often misread.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp1251", "gb18030", "cp932")


def decode_text(data: bytes) -> str:
    """The text of a file, without its byte order mark."""
    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)["encoding"]
    return data.decode(encoding or "utf-8", errors="replace")
