"""Opens a file, compressed or not, as bytes or as text."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

import chardet
import pyarrow as pa

from ..errors import InputError, Remedy
from ..limits import ROW_CHARACTERS, UNPACKED_BYTES

_BLOCK = 1 << 20
_DETECTED_BYTES = 16 << 20
# The UTFs, and the code pages that Windows saves in. With every encoding allowed, French is misread more often.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp932 cp949 gb18030 big5".split()
_ENCODINGS += [f"cp{page}" for page in range(1250, 1257)]
_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](?:1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\(\xb5/\xfd": lambda file: io.BufferedReader(pa.CompressedInputStream(file, "zstd")),
}
_DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_UNDECODED = re.compile("[\ud800-\udfff]")
OTHER_ENCODING = Remedy("encoding", "--encoding NAME names another encoding.")


@dataclass(frozen=True)
class File:
    """Bytes that can be read any number of times: a file, or a member of an archive."""

    name: str
    open_stored: Callable[[], IO[bytes]]
    path: Path | None = None

    @classmethod
    def at(cls, path: Path) -> "File":
        return cls(str(path), lambda: path.open("rb"), path)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self.open_stored() as file:
            start = file.peek(10)  # type: ignore[attr-defined]
            yield next((unpack(file) for magic, unpack in _UNPACKERS.items() if re.match(magic, start)), file)

    def start(self, size: int) -> bytes:
        """The first `size` bytes. Of a cut-off file, what there is: its reader then names the row."""
        data = bytearray()
        try:
            with self.open() as file:
                while len(data) < size and (block := file.read1(min(size - len(data), _BLOCK))):  # type: ignore[attr-defined]
                    data += block
        except _DAMAGE as error:
            if isinstance(error, PermissionError):
                raise InputError(f"{self.name}: cannot be read ({error.strerror}).") from error
            if not data:
                raise self._corrupt(error) from error
        return bytes(data)

    def blocks(self) -> Iterator[bytes]:
        try:
            with self.open() as file:
                yield from iter(partial(file.read, _BLOCK), b"")
        except _DAMAGE as error:
            raise self._corrupt(error) from error

    def read_whole(self) -> bytes:
        size = 0
        for block in self.blocks():  # a first pass holds none of it in memory
            if (size := size + len(block)) > UNPACKED_BYTES:
                raise InputError(
                    f"{self.name}: over the limit of {UNPACKED_BYTES:,} bytes for a file that is read whole."
                )
        with self.open() as file:
            return file.read()

    def _corrupt(self, error: Exception) -> InputError:
        return InputError(f"{self.name}: the compressed file is truncated or corrupt ({error}).")


def detect_encoding(file: File) -> str:
    data = file.start(_DETECTED_BYTES)
    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"] or "ascii"
    is_utf = encoding.lower().startswith("utf")
    return "utf-8" if encoding == "ascii" or (not is_utf and _is_damaged_utf8(data)) else encoding


def _is_damaged_utf8(data: bytes) -> bool:
    """One bad byte is a bad row to report, and no reason to garble every accent in the file."""
    text = data.decode("utf-8", "replace")
    return len(text) - len(text.encode("ascii", "ignore")) >= 2 * text.count("\ufffd")


@dataclass(frozen=True)
class TextFile:
    file: File
    encoding: str

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def has_byte_order_mark(self) -> bool:
        return self.file.start(3).startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))

    def lines(self, split_long: bool = False) -> Iterator[str]:
        """Lines with their endings. Bytes that do not decode are kept for `mend` to find."""
        count = 0
        with self.file.open() as file:
            text = io.TextIOWrapper(file, self.encoding, "surrogateescape", "")
            try:
                for count, line in enumerate(iter(partial(text.readline, ROW_CHARACTERS + 1), ""), 1):
                    if len(line) > ROW_CHARACTERS and not split_long:
                        raise InputError(f"{self.name}, line {count}: over the limit of {ROW_CHARACTERS:,} characters.")
                    yield line.removeprefix("\ufeff") if count == 1 else line
            except (*_DAMAGE, UnicodeError) as error:
                raise InputError(
                    f"{self.name}, line {count + 1}: the file is truncated or corrupt ({error}). Fetch it again."
                ) from error

    def pieces(self) -> Iterator[str]:
        """The whole text, a part at a time. Here a byte that does not decode is an error."""
        line, lines = 1, self.lines(split_long=True)
        while piece := _joined(lines):
            if bad := _UNDECODED.search(piece):
                line += piece.count("\n", 0, bad.start())
                raise InputError(f"{self.name}, line {line}: invalid {self.encoding} text.", OTHER_ENCODING)
            line += piece.count("\n")
            yield piece

    def mend(self, text: str) -> tuple[str, InputError | None]:
        """The text with its undecodable bytes replaced, and the fault to report if there were any."""
        mended, faults = _UNDECODED.subn("\ufffd", text)
        return mended, InputError(f"invalid {self.encoding} text", OTHER_ENCODING) if faults else None


def _joined(lines: Iterator[str]) -> str:
    piece = io.StringIO(newline="")
    for line in lines:
        piece.write(line)
        if piece.tell() >= _BLOCK:
            break
    return piece.getvalue()
