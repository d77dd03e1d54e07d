"""A table's columns in order of how much they matter, and which of them are not chance."""

from typing import Any

import numpy as np
import pandas as pd

from common.evaluation.held_out import HeldOut
from common.evaluation.inspection.association import associations
from common.evaluation.inspection.reliance import permutation_importance
from common.features.defaults import default_featurizer

STABLE, LIKELY, CHANCE = "stable", "likely", "could be chance"
STABLE_LEVEL, LIKELY_LEVEL = 0.005, 0.05
"""The most often that a table of noise may have any column so called."""
MOST_SCRAMBLED = 30


def feature_list(held_out: HeldOut, rng: np.random.Generator) -> pd.DataFrame:
    """A row for each column, the most important first.

    There are two kinds of evidence: the column's own relation to the label, and what the model
    loses without it, which also shows effects that are curved or need another column.
    """
    dataset, scorer = held_out.dataset, held_out.scorer
    encoder: Any = default_featurizer(dataset).fit(dataset)
    columns = encoder.transform(dataset.X)
    sources = encoder.source_columns()
    feature_of = pd.factorize(pd.Series(sources))[0]
    alone = associations(columns, feature_of, dataset.y, dataset.groups, scorer, rng)
    table = pd.DataFrame(
        {"feature": sources, "encoded": encoder.get_feature_names_out()} | vars(alone)
    )
    output = table.pop("output")
    if scorer.for_classes:
        table.insert(2, "with_class", dataset.classes[output])
    # A column of categories is represented by its most telling one.
    table = table.sort_values("correlation", key=abs, ascending=False, kind="stable")
    table = table.drop_duplicates("feature")
    evidence = table["correlation"].abs() / max(table["correlation"].abs().max(), 1e-12)

    if held_out.fold_models:
        names = table["feature"].iloc[:MOST_SCRAMBLED]
        relied_on = permutation_importance(
            held_out.fold_models, dataset.X, dataset.y, dataset.groups, list(names), scorer, rng
        )
        table = table.join(relied_on.set_axis(names.index))
        # Bonferroni's rule, over all the columns and then over the two kinds of evidence.
        smaller = np.fmin(table["p_value"], table.pop("importance_p") * len(table))
        table["p_value"] = np.minimum(2 * smaller, 1)
        importance = table["importance"].fillna(0).clip(lower=0)
        evidence += importance / max(importance.max(), 0.05)

    tier = (table["p_value"] > STABLE_LEVEL).astype(int) + (table["p_value"] > LIKELY_LEVEL)
    table["verdict"] = np.array([STABLE, LIKELY, CHANCE])[tier]
    return table.iloc[np.lexsort((-evidence, tier))]
