"""The `slicehelpers` command."""

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from slicehelpers._bundled import NOTEBOOK_PATTERN, bundled

_FIRST_NOTEBOOK = "01_slice_learning.ipynb"
_UPLOAD_BYTES = 256 * 2**20  # Jupyter drops messages above 10 MB, and an upload is one message


def main(argv: Sequence[str] | None = None) -> None:
    parser = _parser()
    options, for_jupyter = parser.parse_known_args(argv)
    if for_jupyter and options.command != "lab":
        parser.error(f"unrecognized arguments: {' '.join(for_jupyter)}")
    try:
        if options.command == "lab":
            _lab(options.dir, for_jupyter)
        else:
            _build(options)
    except (ValueError, OSError, RuntimeError) as error:
        sys.exit(f"slicehelpers {options.command}: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("slicehelpers", description="Notebooks on slice learning.")
    commands = parser.add_subparsers(dest="command", required=True)
    lab = commands.add_parser(
        "lab",
        help="copy the notebooks to DIR and open them in JupyterLab",
        epilog="Files already in DIR are kept. Other options, such as --port=9000, go to Jupyter.",
    )
    lab.add_argument("dir", nargs="?", type=Path, default=Path("notebooks"), metavar="DIR",
                     help="default: notebooks")  # fmt: skip
    figures = commands.add_parser("figures", help="run the notebooks and export their figures")
    figures.add_argument("--full", action="store_true", help="the paper's sizes and replications")
    refresh = commands.add_parser("refresh", help="run the notebooks and store their outputs")
    html = commands.add_parser("html", help="build a static site from the stored outputs")
    for command in (figures, refresh):
        command.add_argument("--only", action="append", metavar="NN", help="just notebook NN")
    for command, default in ((figures, "figures"), (html, "site")):
        command.add_argument("--out", type=Path, default=Path(default), metavar="DIR",
                             help=f"default: {default}")  # fmt: skip
    for command in (figures, refresh, html):
        command.add_argument("--notebooks", type=Path, metavar="DIR",
                             help="default: the nearest, else the installed ones")  # fmt: skip
    return parser


def _lab(folder: Path, for_jupyter: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for notebook in sorted(bundled("notebooks").glob(NOTEBOOK_PATTERN)):
        if not (folder / notebook.name).exists():
            shutil.copyfile(notebook, folder / notebook.name)
    command = [
        *(sys.executable, "-m", "jupyterlab"),
        f"--ServerApp.root_dir={folder.resolve()}",
        f"--LabApp.default_url=/lab/tree/{_FIRST_NOTEBOOK}",
        f"--ServerApp.tornado_settings={{'websocket_max_message_size': {_UPLOAD_BYTES}}}",
        *(["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
        *for_jupyter,
    ]
    if os.name == "posix":
        os.execv(sys.executable, command)  # so that Ctrl-C reaches Jupyter alone
    sys.exit(subprocess.call(command))


def _build(options: argparse.Namespace) -> None:
    from slicehelpers.notebook import export, runner, site

    folder = options.notebooks or _nearest_notebooks()
    paths = runner.find_notebooks(folder, getattr(options, "only", None))
    if options.command == "figures":
        export.export_figures(paths, options.out, full=options.full)
    elif options.command == "html":
        print(f"Open {site.build_site(paths, options.out)}")
    else:
        for path in paths:
            runner.refresh(path)


def _nearest_notebooks() -> Path:
    here = (folder for folder in (Path("notebooks"), Path()) if any(folder.glob(NOTEBOOK_PATTERN)))
    return next(here, bundled("notebooks"))
