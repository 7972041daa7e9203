"""Small operations on the rows of a matrix."""

import numpy as np


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-20)


def dot_products(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """[m, d], [n, d] -> [m, n], precise enough not to depend on which other rows came along."""
    return a.astype(np.float64) @ b.astype(np.float64).T


def group_sums(rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """[n, ...] and each row's group number -> [groups, ...]"""
    return np.array([rows[groups == group].sum(axis=0) for group in range(groups.max() + 1)])


def renumbered(groups: np.ndarray) -> np.ndarray:
    """The same groups, numbered from zero without gaps."""
    return np.unique(groups, return_inverse=True)[1]
