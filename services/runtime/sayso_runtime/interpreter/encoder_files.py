"""Finds the sentence encoder's files, and checks them. Run as a module, it fetches them into the folder given."""

import hashlib
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from sayso_shared.errors import PlainError, TemporaryError

NAME = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
MODEL, TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
HASHES = {
    MODEL: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
FETCH_SECONDS = 600


def cache_folder() -> Path:
    return platformdirs.user_cache_path("sayso") / "encoder"


def find_files(folder: Path | None) -> Path:
    """Return the folder that holds the files: the one that an admin has named, or else the cache."""
    if not find_spec("onnxruntime"):  # Nothing is fetched for a machine that could not run it.
        raise PlainError(
            "The sentence encoder needs onnxruntime, which is not installed; "
            "on an Intel Mac, install Sayso with Python 3.13 or older, or else set SAYSO_MODEL_API_KEY."
        )
    if folder:
        if lacking := _list_lacking(folder):
            raise PlainError(f"SAYSO_ENCODER_FOLDER must hold {lacking[0]} of {NAME}, unchanged.")
        return folder
    cache = cache_folder()
    if _list_lacking(cache):
        # In a process of its own, so that the hub's client takes no memory from a worker once it is done.
        errors = None if sys.stderr.isatty() else subprocess.DEVNULL
        command = [sys.executable, "-P", "-m", __name__, str(cache)]
        try:
            subprocess.run(command, stderr=errors, timeout=FETCH_SECONDS, check=True)
        except subprocess.SubprocessError:
            raise TemporaryError(
                f"The sentence encoder {NAME} could not be fetched from huggingface.co; "
                "check the network, or set SAYSO_ENCODER_FOLDER to a copy of it."
            ) from None
    return cache


def fetch(folder: Path) -> None:
    """Download the files that the folder lacks, with progress on a terminal."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    if sys.stderr.isatty():
        print("Fetching the sentence encoder (24 MB, once).", file=sys.stderr)
    for name in _list_lacking(folder):
        is_damaged = (folder / name).exists()
        hf_hub_download(NAME, name, revision=REVISION, local_dir=folder, token=False, force_download=is_damaged)
    if lacking := _list_lacking(folder):
        raise PlainError(f"What was fetched as {lacking[0]} is not the file that Sayso expects.")


def _list_lacking(folder: Path) -> list[str]:
    """Return the names of the files that are missing from the folder, or differ."""
    return [name for name, expected in HASHES.items() if _hash_file(folder / name) != expected]


def _hash_file(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


if __name__ == "__main__":
    try:
        fetch(Path(sys.argv[1]))
    except Exception as error:  # The hub's client raises many kinds, and a traceback would only bury the advice.
        sys.exit(f"The sentence encoder was not fetched: {type(error).__name__}.")
