"""A run's folder: it holds one whole run, and never costs users a file that we did not write.

A hidden record in the folder lists what we wrote, with checksums. The next run replaces exactly
those files, unless the user has changed them since.
"""

import hashlib
import json
import re
import shutil
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from tempfile import mkdtemp

from common.errors import InputError, listed
from common.files import atomic, check_outputs
from common.io.output.own_files import is_our_plot, unrecorded_run_files

MODEL_FILE = "model.smallsample"
_RECORD = ".smallsample-run.json"
_UNFINISHED = ".smallsample-unfinished-"
_CHECKPOINT = re.compile(r"[0-9a-f]{32}\.checkpoint|step_\d{6}\.png")


class RunFolder:
    """Make one before the work, so that a clash with the user's files is found at once.

    Parameters
    ----------
    path : Path
        The folder. It need not exist, and may hold other files.
    names : iterable of str
        The files and subfolders that the run may write.
    inputs : iterable of Path or None
        Files that are never replaced, even with `overwrite`.
    overwrite : bool
        Whether files of the user's that have one of the `names` may be replaced.
    """

    def __init__(
        self,
        path: Path,
        names: Iterable[str],
        *,
        inputs: Iterable[Path | None] = (),
        overwrite: bool = False,
    ) -> None:
        self.path, self._overwrite = path, overwrite
        self._inputs = [source.resolve() for source in inputs if source and source.exists()]
        targets = [path / name for name in names]
        files = [target for target in targets if target.suffix or not target.is_dir()]
        check_outputs([*files, path / _RECORD], self._inputs)
        for folder in set(targets) - set(files):
            if any(source.is_relative_to(folder.resolve()) for source in self._inputs):
                raise InputError(f"{folder}: holds the input and will not be overwritten")
        ours = self._our_files()
        clashes = [file for target in targets for file in _files_at(target) if file not in ours]
        if clashes and not overwrite:
            raise InputError(
                f"{path}: holds {listed([file.relative_to(path) for file in clashes])}, which"
                " smallsample did not write, or which changed since; choose another --out, or give"
                " --overwrite"
            )

    @property
    def checkpoints(self) -> Path:
        return self.path / "checkpoints"

    @property
    def live_sheets(self) -> Path:
        """Where a GAN draws its contact sheets, for the user to watch until the run is whole."""
        return self.checkpoints / "sheets"

    def copy_sheets(self, target: Path) -> None:
        if self.live_sheets.is_dir():
            shutil.copytree(self.live_sheets, target)

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Yield an empty folder, whose files take the former run's place if the block succeeds."""
        created = [folder for folder in (self.path, *self.path.parents) if not folder.exists()]
        self.path.mkdir(parents=True, exist_ok=True)
        for abandoned in self.path.glob(f"{_UNFINISHED}*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        work = Path(mkdtemp(prefix=_UNFINISHED, dir=self.path))
        try:
            (work / "new").mkdir()
            yield work / "new"
            self._replace_run(work / "new", work / "old")
        except OSError as error:
            if str(error.filename).startswith(str(work / "new")):
                error.filename = str(self.path / Path(error.filename).relative_to(work / "new"))
            raise
        finally:
            shutil.rmtree(work, ignore_errors=True)
            _remove_if_empty(created)

    def remove_checkpoints(self) -> None:
        for file in _files_at(self.checkpoints):
            if _CHECKPOINT.fullmatch(file.name):
                file.unlink()
        _remove_if_empty([self.live_sheets, self.checkpoints])

    def _replace_run(self, new: Path, old: Path) -> None:
        """The old files all leave before a new one comes, and the model comes last."""
        names = sorted((file.relative_to(new) for file in _files_at(new)), key=_model_last)
        checksums = {name.as_posix(): [_checksum(new / name)] for name in names}
        ours = self._our_files()
        leaving = [file for file in ours if not self._is_input(file)]
        set_aside = []
        for file in (self.path / name for name in names):
            if (file.exists() or file.is_symlink()) and file not in leaving:
                if self._is_input(file):
                    raise InputError(f"{file}: is an input and will not be overwritten")
                if self._overwrite and not file.is_dir():
                    leaving.append(file)
                else:
                    set_aside.append(
                        (
                            file,
                            next(name for name in _other_names(file, "yours") if not name.exists()),
                        )
                    )
        moves = [
            *(
                (file, old / str(at))
                for at, file in enumerate(sorted(leaving, key=_model_last)[::-1])
            ),
            *set_aside,
            *((new / name, self.path / name) for name in names),
        ]
        # Whichever of the two runs a kill leaves behind is still known to be ours.
        both = {
            file.relative_to(self.path).as_posix(): [checksum] for file, checksum in ours.items()
        }
        self._write_record(
            {name: both.get(name, []) + checksums.get(name, []) for name in both | checksums}
        )
        _move_all_or_none(moves)
        with suppress(OSError):
            self._write_record(checksums)
        inner = {
            folder for file in leaving for folder in file.parents if self.path in folder.parents
        }
        _remove_if_empty(sorted(inner, reverse=True))
        for file, kept in set_aside:
            warnings.warn(f"{file} was not ours, and is kept as {kept.name}", stacklevel=1)

    def _our_files(self) -> dict[Path, str]:
        """Those that an earlier run wrote and nobody changed, with their checksums."""
        try:
            record = json.loads((self.path / _RECORD).read_text())
        except OSError, ValueError:
            return {file: _checksum(file) for file in unrecorded_run_files(self.path)}
        inside = self.path.resolve()
        return {
            file: checksum
            for name, checksums in record.items()
            if (file := self.path / name).is_file()
            and file.resolve().is_relative_to(inside)
            and (checksum := _checksum(file)) in checksums
        }

    def _is_input(self, file: Path) -> bool:
        inside = self.path.resolve()
        return any(
            file.resolve().is_relative_to(source) and not inside.is_relative_to(source)
            for source in self._inputs
        )

    def _write_record(self, checksums: dict[str, list[str]]) -> None:
        with atomic(self.path / _RECORD) as temporary:
            temporary.write_text(json.dumps(checksums, indent=1))


def plot_beside(table: Path, *, overwrite: bool = False) -> Path:
    """`study.png` for `study.csv`, or `study-plot.png` if the first is a picture of the user's."""
    names = chain([table.with_suffix(".png")], _other_names(table.with_suffix(".png"), "plot"))
    return next(name for name in names if overwrite or not name.exists() or is_our_plot(name))


def _other_names(file: Path, word: str) -> Iterator[Path]:
    for number in count(1):
        yield file.with_stem(f"{file.stem}-{word}" + f"-{number}" * (number > 1))


def _model_last(file: Path) -> bool:
    return file.name == MODEL_FILE


def _files_at(path: Path) -> list[Path]:
    found = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [file for file in found if file.is_file() and not file.name.startswith(".")]


def _checksum(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _move_all_or_none(moves: list[tuple[Path, Path]]) -> None:
    done = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            target.rename(source)
        raise


def _remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
