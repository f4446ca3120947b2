"""The analyzers: english against Lucene's, and standard in other scripts."""

import subprocess
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import install
from contenders import Setup, lucene, upend
from measure import BenchError, Command, Contender, Facts, Race

JSONL_CORPORA = ("linux.jsonl", "gcide.jsonl")
LANGUAGES = {"en-US": "English", "ru": "Russian", "el": "Greek"}


def facts_with_dump(facts: Callable[[Path], Facts], dump: Command, output: Path) -> Facts:
    """Adds a checksum of every term with its documents and counts."""
    checksum = 0
    with subprocess.Popen([*dump, output], stdout=subprocess.PIPE) as process:
        while process.stdout and (chunk := process.stdout.read(1 << 20)):
            checksum = zlib.crc32(chunk, checksum)
    if process.returncode:
        raise BenchError(f"cannot dump {output}")
    return facts(output) | {"checksums": checksum}


def with_dump(contender: Contender, dump: Command) -> Contender:
    return replace(contender, facts=partial(facts_with_dump, contender.facts, dump))


def is_cache_option(word: str | Path) -> bool:
    return str(word).startswith("-XX:AOTCache=")


def lucene_english(setup: Setup, corpus: Path) -> Contender:
    """Its JVM gets an ahead-of-time cache of its own, trained with this analyzer."""
    plain = lucene(setup, corpus)
    java, *options = (word for word in install.lucene(setup.scratch) if not is_cache_option(word))
    profile = setup.scratch / "lucene-english.aot"
    if not profile.exists():
        training: Command = ["index", install.corpus("gcide.jsonl"), setup.scratch / "training", "2", "256"]
        command = [java, f"-XX:AOTCacheOutput={profile}", *options, *training, "english"]
        subprocess.run(command, capture_output=True, check=True)
    command = [f"-XX:AOTCache={profile}" if is_cache_option(word) else word for word in plain.command]
    return with_dump(replace(plain, command=[*command, "english"]), [java, *options, "dump"])


def english(setup: Setup) -> Iterator[Race]:
    """upend build --analyzer english against Lucene's EnglishAnalyzer, with all postings compared"""
    dump: Command = [setup.upend, "dump", "--quiet", "--style", "tsv", "--order", "name"]
    for path in map(install.corpus, JSONL_CORPORA):
        ours = with_dump(upend(setup, "build", path, "--analyzer", "english"), dump)
        yield Race(path.name, [ours, lucene_english(setup, path)])


def scripts(setup: Setup) -> Iterator[Race]:
    """upend build on one manual in English, Russian and Greek"""
    contenders = [
        replace(upend(setup, "build", install.corpus(f"manual-{language}.jsonl")), name=name)
        for language, name in LANGUAGES.items()
    ]
    yield Race("LibreOffice's help", contenders, same_work=False)
