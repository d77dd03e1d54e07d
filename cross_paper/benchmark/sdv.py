"""SDV's synthesizers, for `cross-paper benchmark`. They come with the `benchmark` extra."""

from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

from common.augmenters.base import Augmenter, Encoded
from common.data.dataset import Dataset
from common.data.input_spec import Modality
from common.data.target import NumericTarget
from common.progress import Progress

_SYNTHESIZERS = {"sdv_copula": "GaussianCopula", "sdv_ctgan": "CTGAN", "sdv_tvae": "TVAE"}
_TABLE, _LABEL = "table", "label"


class SDVAugmenter(Augmenter):
    """One synthesizer at its default settings, with the label as one more column."""

    modalities = (Modality.TABLE,)
    task = None

    def __init__(self, *, model: str, n_samples: int = 100, random_state: Any = None) -> None:
        self.model = model
        self.n_samples = n_samples
        self.random_state = random_state

    def _encode(self, dataset: Dataset) -> pd.DataFrame:
        return dataset.X.set_axis([f"c{at}" for at in range(dataset.X.shape[1])], axis=1)

    def _fit(self, X: pd.DataFrame, y: np.ndarray, progress: Progress) -> None:
        import torch
        from sdv import single_table
        from sdv.metadata import Metadata

        table = X.reset_index(drop=True).assign(**{_LABEL: y})
        kinds = {
            name: {"sdtype": "numerical" if dtype.kind in "iuf" else "categorical"}
            for name, dtype in table.dtypes.items()
        } | {_LABEL: {"sdtype": "numerical" if y.dtype.kind == "f" else "categorical"}}
        metadata = Metadata.load_from_dict({"tables": {_TABLE: {"columns": kinds}}})
        torch.manual_seed(self.random_state)
        self.synthesizer_ = getattr(single_table, f"{self.model}Synthesizer")(metadata)
        self.synthesizer_.fit({_TABLE: table})

    def _synthetic(self, count: int | None) -> Encoded:
        new = self.synthesizer_.sample(self.n_samples if count is None else count)[_TABLE]
        y = new.pop(_LABEL).to_numpy(float if isinstance(self.target_, NumericTarget) else int)
        return new.set_axis(self.input_spec_.feature_columns, axis=1), y


def installed_peers() -> dict[str, SDVAugmenter]:
    if find_spec("sdv") is None:
        return {}
    return {name: SDVAugmenter(model=model) for name, model in _SYNTHESIZERS.items()}
