"""Puts an encoder's files into a model, so that serving needs no network and a data folder can be moved."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.errors import BadInput, RemoteFailed
from foodkg_store.core.manifest import checksum
from foodkg_store.core.model_files import SavedModel
from foodkg_store.core.progress import report, stage
from foodkg_store.numeric.encoder import NETWORK, POOLINGS, TOKENIZER, TOPIC_PROMPT, Encoder, Network, Usage
from foodkg_store.vectors.languages import ENGLISH, languages_known_to
from foodkg_store.vectors.model import ENCODER_FOLDER
from foodkg_store.vectors.settings import DEFAULT_ENCODER, FULL_BITS, MULTILINGUAL_ENCODER, VectorSettings

# They take half a second, and a training that keeps its encoder, or has none, needs none of them.
with deferred_imports():
    from huggingface_hub import hf_hub_download, snapshot_download, try_to_load_from_cache

    from foodkg_store.numeric.bert import bert_network
    from foodkg_store.numeric.quantising import quantised

HUB_NETWORK, WEIGHTS, CONFIG = f"onnx/{NETWORK}", "model.safetensors", "config.json"
# Where sentence-transformers says how a network is used.
MODULES, POOLING, PROMPTS = "modules.json", "1_Pooling/config.json", "config_sentence_transformers.json"
# The revision and the files of each encoder that the product chooses by itself.
PINNED = {
    DEFAULT_ENCODER: ("751bff37182d3f1213fa05d7196b954e230abad9", (TOKENIZER, HUB_NETWORK)),
    MULTILINGUAL_ENCODER: ("e8f8c211226b894fcb81acc59f3b34ba3efd5f42", (TOKENIZER, CONFIG, POOLING, WEIGHTS)),
}
NEEDED = f"{TOKENIZER}, and {NETWORK} or {WEIGHTS}"
TRIAL_TEXTS = ("wheat", "solar energy", "the quality of drinking water", "cheese, cheddar, sharp, sliced")
MIN_AGREEMENT = 0.99


def install_encoder(name: str, settings: VectorSettings, folder: Path, previous: SavedModel | None) -> Encoder:
    source = Path(name).expanduser()
    # The bits of the network that is copied, as far as they are known.
    bits = FULL_BITS
    if not source.is_dir():
        if previous and _bits_held(previous, name) >= settings.encoder_bits:
            source, bits = previous.path / ENCODER_FOLDER, _bits_held(previous, name)
        elif name.startswith(("/", ".", "~")) or source.exists():
            raise BadInput(f"The encoder '{name}' is not a folder. Give one that holds {NEEDED}.")
        else:
            source = _from_hub(name)
    if not (source / TOKENIZER).is_file() or not (_onnx_file(source) or (source / WEIGHTS).is_file()):
        raise BadInput(f"The encoder '{name}' lacks a file. It needs {NEEDED}.")
    try:
        _copy(source, folder)
        _usage(source, languages_known_to(name, settings.languages)).save(folder)
        encoder = Encoder(folder, settings.threads)
    except Exception as error:  # ONNX Runtime's errors have no narrower base
        raise BadInput(f"'{name}' is not a sentence encoder that can be run here: {error}") from error
    return _in_8_bits(encoder, folder, settings.threads) if settings.encoder_bits < bits else encoder


def encoder_identity(folder: Path) -> list[str]:
    """Equal for two encoders that give the same vectors."""
    usage = Usage.read(folder)
    return [usage.prompt, usage.pooling, checksum(folder / TOKENIZER), checksum(folder / NETWORK)]


def _bits_held(model: SavedModel, name: str) -> int:
    """0 if the model does not hold this encoder."""
    is_held = model.settings["encoder"] == name and (model.path / ENCODER_FOLDER).is_dir()
    return int(model.settings.get("encoder_bits", FULL_BITS)) if is_held else 0


def _onnx_file(source: Path) -> Path | None:
    return next((source / name for name in (NETWORK, HUB_NETWORK) if (source / name).is_file()), None)


def _copy(source: Path, folder: Path) -> None:
    for name in (TOKENIZER, POOLING, PROMPTS):
        if (source / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / name, folder / name)
    if network := _onnx_file(source):
        shutil.copyfile(network, folder / NETWORK)
    else:
        config = json.loads((source / CONFIG).read_bytes())
        (folder / NETWORK).write_bytes(bert_network(config, load_file(source / WEIGHTS)))


def _usage(source: Path, languages: Sequence[str]) -> Usage:
    for module in _optional_json(source / MODULES):
        if not module["type"].endswith(("Transformer", "Pooling", "Normalize")):
            raise ValueError(f"it has a module of the type {module['type']}")
    config = _optional_json(source / PROMPTS)
    own_prompt = config.get("prompts", {}).get(config.get("default_prompt_name") or "query")
    # An English prompt would set the languages of a multilingual encoder apart.
    prompt = own_prompt or (TOPIC_PROMPT if tuple(languages) == ENGLISH else "")
    return Usage(prompt, _pooling(_optional_json(source / POOLING)), tuple(languages))


def _pooling(config: dict[str, Any]) -> str:
    """Named by one key, or in older files by a flag such as `pooling_mode_cls_token`."""
    flagged = [key.split("_")[2] for key, is_on in config.items() if key.startswith("pooling_mode_") and is_on]
    pooling = str(config.get("pooling_mode") or " and ".join(flagged) or "mean")
    if pooling not in POOLINGS:
        raise ValueError(f"its pooling is '{pooling}', and not one of {', '.join(POOLINGS)}")
    return pooling


def _optional_json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}


def _in_8_bits(encoder: Encoder, folder: Path, threads: int | None) -> Encoder:
    whole, sample = (folder / NETWORK).read_bytes(), encoder.sample()
    try:
        (folder / NETWORK).write_bytes(quantised(whole, lambda network, names: Network(network).values(sample, names)))
        rounded = Encoder(folder, threads)
        agreement = np.vecdot(rounded.encode(TRIAL_TEXTS), encoder.encode(TRIAL_TEXTS)).min()
        if agreement >= MIN_AGREEMENT:
            return rounded
        fault = f"its vectors keep a cosine of only {agreement:.3f}"
    except Exception as error:  # as above; a user's network may be of any build
        fault = str(error).partition("\n")[0]
    report(f"The encoder is used unchanged, since it does not work in 8 bits: {fault}")
    (folder / NETWORK).write_bytes(whole)
    return encoder


def _from_hub(name: str) -> Path:
    """The encoder's folder in the hub's cache."""
    try:
        return _pinned(name, *PINNED[name]) if name in PINNED else _newest(name)
    except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it uses
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise RemoteFailed(
            f"The download of the encoder '{name}' from the Hugging Face hub failed: {cause.rstrip('.')}.",
            remedy=f"`--encoder none` needs no download; `--encoder DIR` reads {NEEDED} from a folder.",
            option="encoder",
        ) from error


def _pinned(name: str, revision: str, files: Sequence[str]) -> Path:
    if missing := [file for file in files if not isinstance(try_to_load_from_cache(name, file, None, revision), str)]:
        with stage(f"Downloading the encoder {name}"):
            for file in missing:
                hf_hub_download(name, file, revision=revision)
    return Path(hf_hub_download(name, TOKENIZER, revision=revision)).parent


def _newest(name: str) -> Path:
    with stage(f"Downloading the encoder {name}"):
        folder = Path(snapshot_download(name, allow_patterns=[TOKENIZER, HUB_NETWORK, MODULES, POOLING, PROMPTS]))
        return folder if _onnx_file(folder) else Path(snapshot_download(name, allow_patterns=[CONFIG, WEIGHTS]))
