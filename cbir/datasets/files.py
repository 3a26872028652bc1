"""A set's files: which split each is in, and which image an annotation means."""

import os
import re
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Literal

from ..analysis.formats import claims_to_be_image
from ..errors import BadInput

Purpose = Literal["train", "test"]
SPLIT = re.compile(r"(?<![a-z])(train|val|test)(?:val|ing|id|idation)?(?![a-z])")
PREFERRED: dict[Purpose, list[str]] = {"train": ["train"], "test": ["test", "val"]}


class Files:
    """All under a folder, but for hidden ones."""

    def __init__(self, root: Path, purpose: Purpose) -> None:
        self.root, self.purpose, self.all = root, purpose, list[Path]()
        seen = {root.resolve()}
        for folder, inner, names in root.walk(on_error=_refuse, follow_symlinks=True):
            fresh = {
                (folder / name).resolve(): name
                for name in sorted(inner)
                if name[0] != "." and name != "__MACOSX"
            }
            inner[:] = [name for path, name in fresh.items() if path not in seen]
            seen |= fresh.keys()
            self.all += [folder / name for name in sorted(names) if not name.startswith(".")]
        self.images = [path for path in self.all if claims_to_be_image(os.fsencode(path.name))]
        self._by_name: dict[str, list[Path]] = {}
        for path in self.images:
            for name in path.name, path.stem:
                self._by_name.setdefault(name.casefold(), []).append(path)

    def ending(self, *suffixes: str) -> list[Path]:
        return [path for path in self.all if path.suffix.lower() in suffixes]

    def of_split(self, paths: Sequence[Path], by_name: bool = False) -> list[Path]:
        """Where their folders, or names, put them in several splits: those to teach from, or to score on."""

        def split(path: Path) -> str | None:
            found = SPLIT.findall(str((path if by_name else path.parent).relative_to(self.root)).lower())
            return found[-1] if found else None

        splits = {path: split(path) for path in paths}
        if len(held := set(splits.values()) - {None}) < 2:
            return [path for path in paths if splits[path] or not held]
        if not (wanted := next((one for one in PREFERRED[self.purpose] if one in held), None)):
            raise BadInput(
                f"{self.root} has the splits val and test, and no train. Name the one to teach from."
            )
        return [path for path in paths if splits[path] == wanted]

    def image(self, written: str, annotation: Path) -> Path | None:
        """Paths in annotations are often another computer's, so the name counts most."""
        named = PureWindowsPath(written)
        if written and (direct := annotation.parent / named.as_posix()).is_file():
            return direct
        found = self._by_name.get(named.name.casefold(), [])
        if len(found) > 1:
            # The likeliest shares the most words of its path with the annotation's, and with what that says.
            clues = set(
                re.findall(r"[a-z]+\d*|\d+", f"{annotation.relative_to(self.root)}/{written}".lower())
            )
            fits = [
                len(clues.intersection(re.findall(r"[a-z]+\d*|\d+", str(one.relative_to(self.root)).lower())))
                for one in found
            ]
            found = [one for one, fit in zip(found, fits, strict=True) if fit == max(fits)]
            found = [
                one for one in found if not re.match("segmentation|mask", one.parent.name.lower())
            ] or found
        if len(found) > 1:
            raise BadInput(f"{annotation} names the image {written}, which may be {found[0]} or {found[1]}.")
        return found[0] if found else None

    def image_of(self, annotation: Path, *written: str) -> Path:
        """By the first of these names that fits."""
        if found := next(filter(None, (self.image(one, annotation) for one in written if one)), None):
            return found
        raise BadInput(
            f"{annotation} is of the image {written[0] or written[-1]}, which is not under {self.root}."
        )


def _refuse(error: OSError) -> None:
    raise error


def text_of(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
