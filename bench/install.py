"""Provides corpora and peers under $UPEND_DATA, fetching each on first use."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

from measure import BenchError, Command

DATASETS = Path(__file__).resolve().parents[1] / "datasets"
DRIVERS = Path(__file__).resolve().with_name("peers")
DATA = Path(os.environ.get("UPEND_DATA") or Path.home() / ".cache/upend-bench").absolute()

TANTIVY_VERSION = "0.27.0"
DUCKDB_VERSION = "2.0.1"
LUCENE_VERSION = "10.3.2"
HADOOP_VERSION = "3.4.2"
# The packages that carry those two versions' jars.
OPENSEARCH = "opensearch=3.5.0"
PYSPARK = "pyspark==4.1.1"
JVM_OPTIONS = ("-XX:+UseParallelGC", "-XX:+UseTransparentHugePages", "-Xms2g", "-Xmx4g")
HADOOP_JARS = ("hadoop-client-*", "slf4j-api-*", "jcl-over-slf4j-*", "log4j-*")


def call(command: Command) -> None:
    subprocess.run(command, stdout=sys.stderr, check=True)


def corpus(name: str) -> Path:
    return Path(subprocess.check_output([sys.executable, DATASETS / "corpora.py", name], text=True).strip())


def installed(name: str, install: Callable[[Path], None]) -> Path:
    """Environments cannot be moved, so a marker file, not a rename, says that one is complete."""
    home = DATA / "peers" / name
    marker = home / ".complete"
    if not marker.exists():
        print(f"installing {home}", file=sys.stderr)
        shutil.rmtree(home, ignore_errors=True)
        home.parent.mkdir(parents=True, exist_ok=True)
        install(home)
        marker.touch()
    return home


def python_with(*requirements: str) -> Path:
    def install(home: Path) -> None:
        call([sys.executable, "-m", "venv", home])
        call([home / "bin/pip", "install", "--quiet", "--disable-pip-version-check", *requirements])

    return installed("+".join(requirements).replace("==", "-"), install) / "bin/python"


def conda_environment(*packages: str) -> Path:
    def install(home: Path) -> None:
        if not shutil.which("micromamba"):
            raise BenchError("the Java peers come from conda-forge: put micromamba on the PATH")
        call(
            ["micromamba", "create", "-qy", "-p", home, "--override-channels", "-c", "conda-forge", *packages]
        )

    return installed("+".join(packages).replace("=", "-"), install)


def java_driver(jdk: Path, name: str, jars: list[Path], out: Path) -> list[str]:
    """Compile a driver into `out`, and return the arguments with which `java` starts it."""
    class_path = os.pathsep.join(map(str, jars))
    call(
        [
            jdk / "javac",
            "-nowarn",
            "-proc:none",
            "-cp",
            class_path,
            "-d",
            out / name,
            DRIVERS / f"{name}.java",
        ]
    )
    call([jdk / "jar", "cf", out / f"{name}.jar", "-C", out / name, "."])
    return ["-cp", f"{out / name}.jar{os.pathsep}{class_path}", name]


def extract_hadoop_jars(home: Path) -> None:
    pip = python_with("pip").with_name("pip")
    home.mkdir()
    with tempfile.TemporaryDirectory(dir=home) as scratch:
        call([pip, "download", "--quiet", "--disable-pip-version-check", "--no-deps", "-d", scratch, PYSPARK])
        patterns = [f"*/jars/{jar}" for jar in HADOOP_JARS]
        archive = next(Path(scratch).iterdir())
        call(["tar", "-xf", archive, "-C", home, "--strip-components=3", "--wildcards", *patterns])


@cache
def lucene(scratch: Path) -> Command:
    home = conda_environment(OPENSEARCH, "openjdk=25")
    jdk = home / "lib/jvm/bin"
    jars = [
        home / f"libexec/opensearch/lib/lucene-{part}-{LUCENE_VERSION}.jar"
        for part in ("core", "analysis-common")
    ]
    driver = java_driver(jdk, "LuceneIndex", jars, scratch)
    java: Command = [jdk / "java", *JVM_OPTIONS, "--enable-native-access=ALL-UNNAMED"]
    # A training run leaves linked classes and method profiles, which shorten the JVM's warm-up.
    profile = scratch / "lucene.aot"
    training: Command = ["index", corpus("gcide.jsonl"), scratch / "training", "2", "256"]
    subprocess.run(
        [*java, f"-XX:AOTCacheOutput={profile}", *driver, *training], capture_output=True, check=True
    )
    return [*java, f"-XX:AOTCache={profile}", *driver]


@cache
def hadoop(scratch: Path) -> Command:
    jdk = conda_environment("openjdk=21") / "lib/jvm/bin"  # This Hadoop cannot start on Java 24 or later.
    jars = sorted(installed(f"hadoop-{HADOOP_VERSION}", extract_hadoop_jars).glob("*.jar"))
    driver = java_driver(jdk, "HadoopInvert", jars, scratch)
    return [jdk / "java", *JVM_OPTIONS, *driver]


def tantivy() -> Command:
    return [python_with(f"tantivy=={TANTIVY_VERSION}", "orjson"), DRIVERS / "tantivy_index.py"]


def duckdb() -> Command:
    return [python_with(f"duckdb=={DUCKDB_VERSION}"), DRIVERS / "duckdb_group.py"]
