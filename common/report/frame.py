"""The page around the sections, and the files that go with it."""

import base64
import io
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from common.blas import one_blas_thread
from common.evaluation.held_out import HeldOut
from common.evaluation.inspection.inspection import Inspection
from common.evaluation.workers import Job, share_out
from common.files import PathLike, atomic
from common.io.output.table_writer import write_table
from common.progress import Progress, silent, tracked
from common.report import drawing
from common.report.blocks import Finding, Plot, Section
from common.report.expectation import beside_guessing, expectation, opening_line, untested_classes
from common.report.methods import methods
from common.report.sections import SHARED
from common.versions import library_versions

_LARGEST_PHOTO = 256
_PRINT_DPI = 400


@dataclass
class Report:
    """Everything is worked out once, when it is first written.

    Attributes
    ----------
    held_out : HeldOut
        The model's predictions for samples that it had not seen.
    verdict : list of str
        Sentences to follow the estimate. The first is set as a heading.
    own_sections : list of callable
        Each returns a `Section` to follow the shared ones.
    sources : list of str
        Citations for the model.
    settings : dict
        What is needed to repeat the run. Its `seed` also seeds the report's own draws.
    """

    held_out: HeldOut
    verdict: Sequence[str] = ()
    own_sections: Sequence[Callable[[], Section]] = ()
    sources: Sequence[str] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    progress: Progress = silent

    def save(self, path: PathLike) -> None:
        """One HTML file that needs no other."""
        with atomic(path) as temporary:
            temporary.write_text(self.html(), "utf-8", errors="replace")

    def write(self, folder: Path) -> None:
        """The page, the predictions, the sections' tables, and each figure as SVG and PNG."""
        # Workers draw a section's figures while the next section is worked out.
        sections, jobs = [], {}
        for section in vars(self).get("sections") or self._each_section():
            sections.append(section)
            for plot in (one for one in section.blocks if type(one) is Plot):
                jobs[plot.name] = Job(partial(_svg_and_png, plot.figure))
        share_out(list(jobs.values()), "Drawing the figures", self.progress)
        drawn = {name: job.result() for name, job in jobs.items()}
        self.sections, self._svgs = sections, {name: own["svg"] for name, own in drawn.items()}
        self.save(folder / "report.html")
        write_table(self.held_out.predictions(), folder / "held_out_predictions.csv")
        for section in self.sections:
            for name, table in section.files.items():
                write_table(table, folder / name)
        for name, contents in drawn.items():
            for suffix, content in contents.items():
                with atomic(folder / "figures" / f"{name}.{suffix}") as temporary:
                    temporary.write_bytes(content)

    def opening(self) -> list[str]:
        """What to expect, beside guessing, and whatever should make the reader doubt it."""
        return [opening_line(self.held_out), *self.warnings()]

    def warnings(self) -> list[str]:
        found = [finding.text for finding in self._blocks(Finding) if finding.warns]
        return [*untested_classes(self.held_out), *found]

    @cached_property
    def sections(self) -> list[Section]:
        return list(self._each_section())

    def _each_section(self) -> Iterator[Section]:
        inspection = Inspection(self.held_out, self.settings.get("seed", 0))
        with _drawing_style(), one_blas_thread():
            shared = [partial(one.render, inspection) for one in SHARED if one.applies(inspection)]
            steps: list[Callable[[], Section]] = [*shared, *self.own_sections]
            yield from map(_rendered, tracked(steps, "Writing the report", self.progress))

    def html(self) -> str:
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("common.report", "."),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
        )
        environment.filters["kind"] = lambda block: type(block).__name__
        environment.filters["photo"] = _photo_address
        versions = library_versions()
        paragraph, sources = methods(self.held_out, self.sections, self.sources, versions)
        return environment.get_template("template.html").render(
            expectation=expectation(self.held_out),
            guessing=beside_guessing(self.held_out),
            warnings=self.warnings(),
            verdict=self.verdict,
            sections=self.sections,
            figures={name: _address(svg, "svg+xml") for name, svg in self._svgs.items()},
            methods=paragraph,
            sources=sources,
            settings={**self.settings, "versions": versions},
        )

    @cached_property
    def _svgs(self) -> dict[str, bytes]:
        return {plot.name: _svg(plot.figure) for plot in self._blocks(Plot)}

    def _blocks(self, kind: type) -> list[Any]:
        return [one for section in self.sections for one in section.blocks if type(one) is kind]


def _rendered(render: Callable[[], Section]) -> Section:
    """A run is written whole, so a section that raised would cost the user the trained model."""
    try:
        return render()
    except Exception as error:  # The inspection calls users' own models, which may raise anything.
        name = getattr(render, "func", render).__module__.rpartition(".")[2].replace("_", " ")
        said = f"The report's section on {name} could not be worked out: {error!r}"
        warnings.warn(said, stacklevel=1)
        return Section(name.capitalize(), [Finding(said, warns=True)])


@contextmanager
def _drawing_style() -> Iterator[None]:
    with matplotlib.rc_context(drawing.STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


@_drawing_style()
def _svg(figure: Figure) -> bytes:
    metadata = {"Date": None, "Creator": None}
    figure.savefig(content := io.BytesIO(), format="svg", dpi=200, metadata=metadata)
    figure.set_layout_engine(None)  # Laying out is most of the cost of saving.
    return content.getvalue()


@_drawing_style()
def _svg_and_png(figure: Figure) -> dict[str, bytes]:
    svg, quickly = _svg(figure), {"compress_level": 1}
    figure.savefig(png := io.BytesIO(), format="png", dpi=_PRINT_DPI, pil_kwargs=quickly)
    return {"svg": svg, "png": png.getvalue()}


def _address(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _photo_address(pixels: np.ndarray) -> str:
    image = Image.fromarray(pixels[..., 0] if pixels.shape[-1] == 1 else pixels[..., :3])
    image.thumbnail((_LARGEST_PHOTO, _LARGEST_PHOTO))
    # A tiny image is shown enlarged, where JPEG's blur would hide what the model saw.
    kind = "png" if max(image.size) <= 64 else "jpeg"
    image.save(content := io.BytesIO(), kind, quality=88)
    return _address(content.getvalue(), kind)
