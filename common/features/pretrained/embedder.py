"""What the featurizers that run a frozen, pretrained encoder share."""

from abc import abstractmethod
from pathlib import PurePath
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from common.data.containers import take
from common.data.dataset import Dataset
from common.errors import InputError
from common.features.base import Featurizer
from common.io.encoder_files import EncoderFiles, EncoderId, fetch_encoder
from common.progress import Progress, silent
from common.saving.state import Saved

_SAMPLES_FOR_MEANS = 2000


class Embedder(Featurizer):
    """Features in blocks, each centred and of equal length, in rows of length one.

    Fitting learns only the centring. A sample goes through an encoder once in a process, however
    many folds, models and embedders ask for it.
    """

    architecture: ClassVar[str]
    fit_only_options = ("encoder",)

    encoder: Any
    encoders_: Saved[list[EncoderId]]
    means_: Saved[np.ndarray]
    scales_: Saved[np.ndarray]

    def fit(self, X: Any, y: Any = None, *, progress: Progress = silent) -> Self:
        """Fetch the encoders, and learn the centring."""
        self._fit(self._start_fit(X, None, needs_labels=False, link=False), progress)
        return self

    def transform(self, X: Any, *, progress: Progress = silent) -> np.ndarray:
        """The features, with a row of length one for each sample."""
        check_is_fitted(self)
        return self._transform(self.input_spec_.validate(X), progress)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array([f"feature_{at}" for at in range(len(self.means_))], dtype=object)

    @abstractmethod
    def views(self, dataset: Dataset) -> dict[str, Self]:
        """This and other embedders on the same encoders, by name. They need no more encoding."""

    def _fit(self, dataset: Dataset, progress: Progress = silent) -> None:
        wanted = self.encoder if isinstance(self.encoder, list | tuple) else [self.encoder]
        ids = [EncoderId(str(one)) if isinstance(one, str | PurePath) else one for one in wanted]
        found = [fetch_encoder(one, progress) for one in ids]
        for files in found:
            if (architecture := files.config["model_type"]) != self.architecture:
                raise InputError(
                    f"the encoder {files.id.name} is a {architecture} model, and"
                    f" {dataset.modality}s need a {self.architecture} model"
                )
        self.encoders_ = [files.id for files in found]
        some = np.arange(len(dataset))[:: -(-len(dataset) // _SAMPLES_FOR_MEANS)]
        features = np.hstack(self._blocks(found, take(dataset.X, some), progress))
        self.means_, self.scales_ = features.mean(axis=0), self._scales(features)

    def _transform(self, X: Any, progress: Progress = silent) -> np.ndarray:
        blocks = self._blocks([fetch_encoder(one, progress) for one in self.encoders_], X, progress)
        centred = (np.hstack(blocks) - self.means_) / self.scales_
        ends = np.cumsum([block.shape[1] for block in blocks])[:-1]
        return np.hstack([*map(normalize, np.split(centred, ends, axis=1))]) / len(blocks) ** 0.5

    def _scales(self, features: np.ndarray) -> np.ndarray:
        return np.ones(features.shape[1], np.float32)

    @abstractmethod
    def _blocks(
        self, encoders: list[EncoderFiles], X: Any, progress: Progress
    ) -> list[np.ndarray]: ...
