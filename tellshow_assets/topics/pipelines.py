"""Finding a spaCy pipeline: in a folder, installed, or fetched once from conda-forge, which has Explosion's own."""

import asyncio
import configparser
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from tellshow_assets.core.downloads import make_once
from tellshow_assets.core.errors import StudyError, install_advice
from tellshow_assets.core.progress import log

_PARTS_OF_A_MODEL = {"@architectures", "@layers", "@misc", "@scorers", "@tokenizers", "@vectors"}


def find_pipeline(name: str, study: Path) -> Path:
    """The folder that `spacy.load` takes."""
    if name.endswith("_trf") and not find_spec("spacy_curated_transformers"):
        raise StudyError(
            f"The spaCy pipeline {name} needs PyTorch. {install_advice('trf')} "
            'Or set pipeline = "en_core_web_sm" under [vocabulary].'
        )
    if (study / name).is_dir():
        return _only_data(_with_config(study / name))
    if not re.fullmatch(r"[a-z]{2,3}_[a-z_]+", name):
        raise StudyError(f"The spaCy pipeline {name!r} is no folder, and no name such as en_core_web_sm.")
    if (installed := find_spec(name)) and installed.origin:
        return _with_config(Path(installed.origin).parent)
    series = ".".join(version("spacy").split(".")[:2])
    return _with_config(make_once(f"spacy-{name}-{series}", lambda target: _fetch(name, series, target)))


def _with_config(folder: Path) -> Path:
    configs = sorted(folder.rglob("config.cfg"), key=lambda path: len(path.parts))
    if not configs:
        raise StudyError(f"{folder} holds no spaCy pipeline. Check `pipeline` in study.toml.")
    return configs[0].parent


def _only_data(folder: Path) -> Path:
    """Loading a pipeline calls the functions that its config names, and spaCy has some that read and write files."""
    from confection import Config, ConfigValidationError

    try:
        config = Config().from_disk(folder / "config.cfg")
    except (ConfigValidationError, configparser.Error, ValueError) as error:
        raise StudyError(f"{folder / 'config.cfg'} is damaged. Copy the pipeline again.") from error
    for key in _keys([config.get("nlp"), config.get("components")]):
        if key == "source" or (key.startswith("@") and key not in _PARTS_OF_A_MODEL):
            raise StudyError(
                f"The spaCy pipeline in {folder} would run code of its choice (`{key}` in config.cfg). "
                "If you trust it, install it as a package, and give its name in study.toml."
            )
    return folder


def _keys(section: object) -> Iterator[str]:
    if isinstance(section, dict):
        yield from section
        section = list(section.values())
    for part in section if isinstance(section, list) else []:
        yield from _keys(part)


def _fetch(name: str, series: str, target: Path) -> None:
    log.info(f"Downloading the spaCy pipeline {name} (once)")
    try:
        with ThreadPoolExecutor(1) as thread:  # a notebook's own thread has an event loop already
            thread.submit(asyncio.run, _download(f"spacy-model-{name} {series}.*", target)).result()
    except Exception as error:  # rattler's errors share no base class
        raise StudyError(
            f"The spaCy pipeline {name} can't be fetched from conda-forge: {error} Check its name and your "
            f"connection, or install it yourself with: python -m spacy download {name}"
        ) from error


async def _download(spec: str, target: Path) -> None:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    found = await Gateway().query(["conda-forge"], ["noarch"], [spec], recursive=False)
    records = [record for source in found for record in source]
    if not records:
        raise LookupError(f"it has no {spec}.")
    newest = max(records, key=lambda record: (record.version, record.build_number))
    await download_and_extract(Client(), newest.url, target, newest.sha256)
