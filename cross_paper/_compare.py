"""`compare`: from samples and labels to a verdict and a model."""

from collections.abc import Collection
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from common.data.dataset import Dataset, as_dataset
from common.data.input_spec import Modality
from common.data.task import Task
from common.errors import InputError, errors_prefixed_with, require_choice
from common.estimators.quick_forest import QuickForest
from common.evaluation.adapters import adapted
from common.evaluation.cross_validate import cross_validate
from common.evaluation.scoring import scoring_named
from common.evaluation.splits import require_testable
from common.evaluation.workers import use_workers
from common.features.pretrained.choice import embedder_for, with_shots_linked
from common.io.word_vectors import load_vectors
from common.progress import Progress, silent
from common.versions import library_versions
from cross_paper import catalog, gains
from cross_paper.auto.classifier import AutoClassifier
from cross_paper.auto.regressor import AutoRegressor
from cross_paper.encoded import suited
from cross_paper.error_gains import error_gain_table
from cross_paper.plan import repeated_plan, screening, users_plan
from cross_paper.result import Comparison
from cross_paper.validation import Refits, validated_auto, validated_blend, validated_regressor


def compare(
    X: Any,
    y: Any = None,
    *,
    task: str | None = None,
    groups: Any = None,
    drop: Collection[Any] = (),
    keep: Collection[Any] = (),
    peaks: Any = None,
    augmenters: Any = None,
    classifiers: Any = None,
    regressors: Any = None,
    scoring: str | None = None,
    cv: Any = None,
    folds: int | None = None,
    repeats: int | None = None,
    thorough: bool = False,
    vectors: Any = None,
    encoder: Any = None,
    unlabelled: Any = None,
    random_state: Any = None,
    progress: Progress = silent,
) -> Comparison:
    """Cross-validate each augmenter with each model, on a table, texts or images.

    Parameters
    ----------
    X, y
        Samples and their labels, or a `Dataset` alone.
    task : {"classification", "regression"}, optional
        Whether `y` holds classes or a number to predict. Left out, it is inferred.
    groups : array-like or str, optional
        A value for each sample, such as its patient, or the name of a column.
    drop, keep, peaks
        Override the guesses about a table's columns, as in `Dataset.from_arrays`.
    augmenters, classifiers : list or dict, optional
        Names, your own samplers or scikit-learn classifiers, or a mapping of names to those. No
        augmentation and plain repetition are the controls. A bare classifier or sampler gets
        encoded rows, and a pipeline gets the samples as given. The model returned is an
        `AutoClassifier`, or a `Blend` of the classifiers if you name any.
    regressors : list or dict, optional
        As `classifiers`, for a numeric target. Augmentation is tested with them, by the RMSE, and
        the model returned is always an `AutoRegressor`.
    scoring : {"balanced_accuracy", "accuracy", "f1_macro", "roc_auc"}, optional
        What the verdict and the estimate measure, and the model aims at; the first if left out.
    cv : splitter or iterable of (train, test), optional
        As in scikit-learn, in place of `folds` and `repeats`. A splitter is given the groups.
    folds, repeats : int, optional
        Left out, they follow the data's kind and size.
    thorough : bool, default=False
        Full schedules and more repeats.
    vectors : path or KeyedVectors, optional
        Word vectors, for texts.
    encoder, unlabelled : optional
        For the `AutoClassifier`.
    random_state : int, optional

    Returns
    -------
    Comparison

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> result = compare(X[::6], y[::6], augmenters=["noise"], classifiers=["lda"], random_state=0)
    >>> result.table["augmenter"].tolist(), result.helps
    (['none', 'noise', 'repeat'], False)
    """
    if task is None and classifiers is not None and not isinstance(X, Dataset):
        task = Task.CLASSIFICATION
    data = as_dataset(
        X,
        y,
        groups=groups,
        drop=drop,
        keep=keep,
        peaks=peaks,
        task=task,
        real_only=True,
    )
    kind, for_numbers = data.modality, data.task == Task.REGRESSION
    if for_numbers:
        require_choice("scoring for a numeric target", scoring, (None, "rmse"))
        require_testable(data)
        if unlabelled is not None:
            raise InputError("unlabelled samples are used only for classes, not a numeric target")
    elif regressors is not None:
        raise InputError(
            "regressors were named, but the labels are classes; give --task regression"
        )
    if vectors is not None and kind != "text":
        raise InputError("word vectors were given, but the samples are not texts")
    if unlabelled is not None:
        if classifiers is not None:
            raise InputError("named classifiers do not learn from unlabelled samples; name none")
        with errors_prefixed_with("the unlabelled samples"):
            data.spec.validate(unlabelled)
    loaded = None if vectors is None else load_vectors(vectors)
    embedder, about_encoder = embedder_for(data, encoder, progress)
    data = replace(data, decisions=[*data.decisions, *about_encoder], test_mask=None)
    data, encoded = with_shots_linked(data, embedder, progress), embedder is not None
    shortened = {} if thorough else catalog.SHORTENED
    lost_columns = kind == "table" and data.X.shape[1] < len(data.spec.roles)

    def chosen(wanted: Any, offered: dict[str, Any], role: str) -> dict[str, Any]:
        found = catalog.chosen(wanted, offered, shortened, role)
        classes = np.empty(0) if for_numbers else data.classes
        return {name: adapted(one, name, classes, lost_columns) for name, one in found.items()}

    offered = catalog.augmenters_for(kind, loaded, encoded)
    # Those of texts and images work class by class.
    offered = {} if for_numbers and kind != Modality.TABLE else offered
    chosen_augmenters = chosen(augmenters, offered, "augmenter")
    by_name = list(chosen_augmenters) if augmenters is None else catalog.our_names(augmenters)
    for name in by_name:
        if name in chosen_augmenters:
            chosen_augmenters[name] = suited(chosen_augmenters[name], data, encoded, thorough)
    if chosen_augmenters:
        chosen_augmenters.setdefault(
            gains.REPETITION, catalog.repetition_for(kind, thorough, encoded)
        )
    if for_numbers:
        role, wanted = "regressor", classifiers if regressors is None else regressors
        models = chosen(wanted, catalog.regressors_for(kind), role)
    else:
        role = "classifier"
        wanted = catalog.USUAL_ON_ENCODER if encoded and classifiers is None else classifiers
        models = chosen(wanted, catalog.classifiers_for(kind, loaded, encoded, encoder), role)
        if classifiers is None and "forest" in models:  # It will not be part of the saved model.
            models["forest"] = QuickForest(models["forest"].n_estimators)
    if not models:
        raise InputError(f"at least one {role} is needed")
    for name in [name for name, one in models.items() if for_numbers and _classifies(one)][:1]:
        raise InputError(f"{name} is a classifier, but the label is a number to predict")
    if cv is not None and (folds, repeats) != (None, None):
        raise InputError("give cv, or folds and repeats, not both")
    score = scoring_named("balanced_accuracy" if scoring is None or for_numbers else scoring)
    given_seed = isinstance(random_state, Integral)
    seed = int(random_state if given_seed else np.random.default_rng(random_state).integers(2**31))

    rng, everything = np.random.default_rng(seed), np.arange(len(data))
    plan = (
        repeated_plan(data, folds, repeats, thorough, rng) if cv is None else users_plan(data, cv)
    )
    # Users' own methods may look for any column, and named classifiers become the model.
    only_ours = {*chosen_augmenters} <= {*by_name, gains.REPETITION}
    needs_all = thorough or classifiers is not None or regressors is not None or not only_ours
    most_columns, about_columns = (None, []) if needs_all else screening(data)
    data = replace(data, decisions=[*data.decisions, *plan.decisions, *about_columns])
    model: Any
    with use_workers(__name__, wanted=kind == Modality.TABLE):
        refits = None
        if for_numbers:
            model = AutoRegressor(encoder=encoder, random_state=seed)
            refits = None if cv is None else Refits(model, data, plan.splits)
        elif classifiers is None:
            model = AutoClassifier(scoring=score.name, encoder=encoder, random_state=seed)
            # An ensemble of networks is too dear to refit in every fold, unless the splits matter.
            if kind == Modality.TABLE or cv is not None:
                refits = Refits(model, data, plan.splits, unlabelled=unlabelled)
        trials = cross_validate(
            data,
            [*plan.splits, (everything, everything[:0])],
            chosen_augmenters,
            models,
            featurizer=embedder,
            most_columns=most_columns,
            seed=seed,
            keep_models=classifiers is not None and not for_numbers,
            skip_failures=True,
            progress=progress,
        )
        trials = trials if for_numbers else replace(trials, scoring=score)
        if for_numbers:
            held_out = validated_regressor(model, data, refits, progress)
        elif classifiers is None:
            model, held_out = validated_auto(model, data, refits, progress, unlabelled=unlabelled)
        else:
            ours = catalog.our_names(classifiers)
            model, held_out = validated_blend(trials, chosen_augmenters, models, ours, seed)
    if held_out.fold_models and (cv is not None or not for_numbers):
        held_out = replace(held_out, design=plan.design)
    trials.folds[-1].training_sets.pop(gains.REPETITION, None)  # Copies need no checks or plots.

    used = {*chosen_augmenters, *models}
    settings = {
        "seed": seed,
        "scoring": held_out.scoring,
        "samples": len(data),
        "samples_scored": len(
            np.unique(np.concatenate([own for split in plan.splits for own in split]))
        ),
        "independent_units": len(np.unique(data.groups)),
        "folds": len(plan.splits) // plan.repeats,
        "repeats": plan.repeats,
        "thorough": thorough,
        "shortened": {name: options for name, options in shortened.items() if name in used},
        "augmenters": {name: _described(one) for name, one in chosen_augmenters.items()},
        f"{role}s": {name: _described(one) for name, one in models.items()},
    }
    model.estimate_, model.settings_ = held_out.estimate, model.settings_ | settings
    return Comparison(
        table=(error_gain_table if for_numbers else gains.gain_table)(trials, rng),
        estimate=model.estimate_,
        best_estimator_=model,
        held_out=replace(held_out, dataset=replace(data, decisions=model.decisions_)),
        failures=trials.failures,
        notes=[],
        settings=settings | {"versions": library_versions()},
        _whole=trials.folds[-1],
    )


def _classifies(model: Any) -> bool:
    return hasattr(model, "__sklearn_tags__") and is_classifier(model)


def _described(method: Any) -> str:
    return " ".join(repr(method).split())
