"""Fit gradient boosting, and keep it as plain numbers."""

from typing import Any

import numpy as np

from firmware_app.domain.errors import needs_extra
from firmware_app.inference.fitted import BoostedTrees, Tree
from firmware_app.photo.pixels import Array


def boosted(
    features: Array, truth: Array, weights: Array | None = None, **options: Any
) -> BoostedTrees:
    with needs_extra("companions"):
        from sklearn.ensemble import GradientBoostingClassifier
    return as_numbers(
        GradientBoostingClassifier(random_state=0, **options).fit(features, truth, weights)
    )


def as_numbers(fitted: Any) -> BoostedTrees:
    trees = []
    for (stage,) in fitted.estimators_:
        tree = stage.tree_
        nodes, leaf = np.arange(tree.node_count), tree.children_left < 0
        columns = (
            np.maximum(tree.feature, 0),
            tree.threshold,
            np.where(leaf, nodes, tree.children_left),
            np.where(leaf, nodes, tree.children_right),
            (fitted.learning_rate * tree.value.ravel()).round(6),
        )
        trees.append(Tree(*(tuple(column.tolist()) for column in columns)))
    negative, positive = fitted.init_.class_prior_
    return BoostedTrees(tuple(trees), fitted.max_depth, float(np.log(positive / negative)))
