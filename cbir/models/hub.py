"""Get a model's files from huggingface.co, or from a folder that the user names."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import CbirError

WEIGHTS = "model.safetensors"


@dataclass(frozen=True)
class Repository:
    name: str
    revision: str  # Stored vectors depend on these very weights.
    size: str
    setting: str  # The variable that names a folder to use instead.
    advice: str  # The end of the message, where it can't be had.

    def file(self, name: str) -> Path:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        try:
            if folder := os.environ.get(self.setting):
                return (Path(folder) / name).resolve(strict=True)
            if name == WEIGHTS and not try_to_load_from_cache(self.name, name, revision=self.revision):
                print(f"Getting the model {self.name} ({self.size}, once)", file=sys.stderr)
            return Path(hf_hub_download(self.name, name, revision=self.revision))
        except Exception as error:  # The hub client and its HTTP library share no base class.
            raise CbirError(
                f"Can't get the model {self.name}: {error}\n"
                f"Try again when online, or set {self.setting} to a folder that holds its {WEIGHTS}{self.advice}."
            ) from error

    @contextmanager
    def weights(self) -> Iterator[Any]:
        """The open safetensors file, whose tensors are read one at a time."""
        from safetensors import SafetensorError, safe_open

        path = self.file(WEIGHTS)
        try:
            with safe_open(path, "numpy") as file:
                yield file
        except SafetensorError as error:
            raise CbirError(f"{path} is damaged, or is not {self.name} ({error}). Get it again.") from error
