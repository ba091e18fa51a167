"""Real logs. Their credits and terms are in data/README.md."""

import os
from pathlib import Path

import pandas as pd

from slicehelpers._bundled import bundled
from slicehelpers.events.log import EventLog
from slicehelpers.events.reading import read_events

_DESKDROP = "gspmoreira/articles-sharing-reading-from-cit-deskdrop"
_DESKDROP_FILE = "users_interactions.csv"


def load_movielens() -> EventLog:
    """Return the bundled MovieLens ratings as four behaviours, with titles and times.

    "watch" is any rating, "like" 4 stars and up, "love" 5 stars, and "dislike" 2 and under.
    From GroupLens (Harper and Konstan, 2015, doi:10.1145/2827872), for research use; commercial
    use needs their permission.

    Examples
    --------
    >>> log = load_movielens()
    >>> log.shape, log.behaviors, log.titles["1"]
    ((4, 671, 9066), ['watch', 'like', 'love', 'dislike'], 'Toy Story (1995)')
    """
    log = read_events(bundled("data") / "movielens_events.csv.gz")
    titles = pd.read_csv(bundled("data") / "movielens_titles.csv.gz", dtype=str)
    log.titles = titles.set_index("item")["title"].reindex(log.items)
    return log


def load_deskdrop(*, download: bool = False) -> EventLog:
    """Return CI&T DeskDrop: views, likes, bookmarks, follows and comments on articles.

    Reads ``deskdrop/users_interactions.csv`` in the folder that the environment variable
    SLICEHELPERS_DATA names. If it is not there and `download` is True, fetches it from Kaggle
    with kagglehub; otherwise raises FileNotFoundError. By Gabriel Moreira and CI&T, ODbL 1.0.
    """
    folder = os.environ.get("SLICEHELPERS_DATA")
    path = Path(folder, "deskdrop", _DESKDROP_FILE).expanduser() if folder else None
    if not (path and path.is_file()):
        if not download:
            raise FileNotFoundError(
                "DeskDrop is not here. Call load_deskdrop(download=True), or get "
                f"{_DESKDROP_FILE} from the Kaggle data set {_DESKDROP}, put it in a folder "
                "named deskdrop, and set SLICEHELPERS_DATA to the folder above that one."
            )
        path = _download()
    log = read_events(path)
    names = {name: name.removesuffix(" created") for name in log.behaviors}
    events = log.to_frame()
    return read_events(events.assign(behavior=events["behavior"].map(names)))


def _download() -> Path:
    try:
        import kagglehub
    except ImportError as error:
        raise ImportError("Downloading needs kagglehub: pip install kagglehub") from error
    return Path(kagglehub.dataset_download(f"{_DESKDROP}/versions/5"), _DESKDROP_FILE)
