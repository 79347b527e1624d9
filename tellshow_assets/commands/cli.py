"""The command line: its arguments, and how errors are shown."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from tellshow_assets import __version__
from tellshow_assets.core.errors import STOPPED, DamageError, causes, is_ctrl_c, plain_message
from tellshow_assets.pipeline.plugins import load_plugins

ATTEMPTS = 4  # one more than a study has stores, each of which may turn out to be damaged
STUDY_HELP = "a study's folder (default: $TELLSHOW_STUDY, else the sample in a checkout, else this folder)"


def parser() -> argparse.ArgumentParser:
    main = argparse.ArgumentParser(
        "tellshow",
        description="Find the themes in a collection of books.",
        epilog="To try it: `tellshow init sample --sample`, then `tellshow run sample`. Each command has its --help.",
    )
    main.add_argument("--version", action="version", version=f"tellshow {__version__}")
    commands = main.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, help: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=help, description=help)
        sub.add_argument("study", nargs="?", metavar="STUDY", help=STUDY_HELP)
        return sub

    start = command("init", "start a study: a commented study.toml and its folders").add_mutually_exclusive_group()
    start.add_argument("--sample", action="store_true", help="with a copy of the sample study")
    start.add_argument("--classics", action="store_true", help="with about thirty novels from Project Gutenberg")
    plan = command("plan", "say what a run would compute, cost and send, without loading a model")
    run = command("run", "bring the study up to date, and publish its results")
    run.add_argument("--until", choices=["passages", "labels", "retellings"], help="stop after this part")
    run.add_argument("--recheck", action="store_true", help="ask remote sources whether fetched files have changed")
    ui = command("ui", "serve Dagster's UI, and run the study's schedule")
    ui.add_argument("--port", type=int, default=3000, help="default: 3000")
    sql = command("sql", "query the published results")
    sql.add_argument("query", nargs="?", metavar="QUERY", help="without one, queries are read from the keyboard")
    sql.add_argument("--format", choices=["table", "csv", "json"], default="table")
    search = command("search", "find passages by meaning, or passages like a given one")
    search.add_argument("query", nargs="?", metavar="WORDS", help='such as "a mother\'s grief"')
    search.add_argument("--like", metavar="PASSAGE_ID", help="in place of words")
    search.add_argument("--top", type=int, default=10, metavar="N", help="how many to show")
    search.add_argument("--format", choices=["text", "csv"], default="text")
    trend = command("trend", "a topic's share by decade or by any metadata, with its trend or difference")
    trend.add_argument(
        "--topic",
        action="append",
        dest="topics",
        required=True,
        metavar="TOPIC",
        help="a number, a label, or a concept's or question's name; repeat to add up",
    )
    trend.add_argument(
        "--by",
        action="append",
        metavar="COLUMN",
        help="decade (default), author, language or a metadata column; repeat to cross",
    )
    trend.add_argument(
        "--where",
        action="append",
        metavar="CONDITION",
        help="such as gender=female or year=1840..1900; repeat to narrow",
    )
    trend.add_argument("--model", help="default: the leading model")
    trend.add_argument("--format", choices=["table", "csv"], default="table")
    export = command("export", "write the published tables and their charts to files")
    formats = ["csv", "xlsx", "parquet", "jsonl", "latex", "svg", "png"]
    export.add_argument("--format", action="append", dest="formats", choices=formats, help="default: csv; repeatable")
    export.add_argument("--no-book-text", action="store_true", help="for passing on: no book text, and such a report")
    export.add_argument("--table", action="append", dest="tables", metavar="NAME", help="only this table or view")
    export.add_argument("--to", metavar="FOLDER", help="default: results/export in the study")
    freeze = command("freeze", "keep the results under a name, as an archive for a data repository")
    freeze.add_argument("--name", required=True, help="it becomes frozen/NAME.zip in the study")
    freeze.add_argument("--with-book-text", action="store_true", help="with the books, and all that quotes them")
    diff = command("diff", "say which topics, names, verdicts and answers have changed since a freeze")
    diff.add_argument("--since", metavar="NAME", help="a frozen name, or a .zip file; default: the only one")
    restore = command("restore", "make a study from a frozen archive")
    restore.add_argument("--from", dest="archive", required=True, metavar="ZIP", help="what `freeze` wrote")
    restore.add_argument("--books", metavar="FOLDER", help="where the books are, if the archive lacks them")
    merge = command("merge", "bring in what was done in another copy of the study")
    merge.add_argument("--from", dest="other", required=True, metavar="FOLDER", help="the other copy")
    for each in (plan, run, ui, export, freeze, diff, merge):
        own = "a Python file of your own, with methods, formats, engines or assets; repeatable"
        each.add_argument("--with", action="append", dest="plugins", metavar="FILE", help=own)
    approve = commands.add_parser("approve", help="let your studies send passages to a remote address")
    approve.add_argument("address", nargs="?", metavar="ADDRESS", help="without one, the approved are listed")
    approve.add_argument("--revoke", action="store_true", help="take the approval back")
    return main


def _parse(arguments: Sequence[str] | None) -> dict[str, Any]:
    main = parser()
    known, rest = main.parse_known_args((sys.argv[1:] if arguments is None else arguments) or ["--help"])
    if rest:
        advice = "" if rest[0].startswith("-") else " Put quotes around a folder's name or a query that has spaces."
        main.error(f"{known.command} doesn't take `{' '.join(rest)}`.{advice}")
    return vars(known)


def _use_utf8() -> None:
    """Windows gives files and pipes a code page that lacks most letters. A terminal keeps its own encoding."""
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")


def main(arguments: Sequence[str] | None = None) -> int:
    _use_utf8()
    options = _parse(arguments)
    command, plugins = options.pop("command"), options.pop("plugins", None)
    # Worker processes would import from the current folder, which may be someone else's study.
    os.environ["PYTHONSAFEPATH"] = "1"
    for _ in range(ATTEMPTS):
        try:
            load_plugins(plugins)
            getattr(import_module(f"tellshow_assets.commands.{command}"), command)(**options)
            return 0
        except BrokenPipeError:  # as in `tellshow sql ... | head`
            break
        except BaseException as error:
            message = STOPPED if is_ctrl_c(error) else plain_message(error)
            if message is None:
                raise
            from tellshow_assets.core.progress import plain

            print(f"tellshow: {plain(message)}", file=sys.stderr)
            if not any(isinstance(cause, DamageError) for cause in causes(error)):
                break
    return 1
