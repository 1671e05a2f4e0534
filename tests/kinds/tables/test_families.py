"""Each table family against an independent oracle."""

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.covariance import EmpiricalCovariance
from sklearn.decomposition import PCA
from sklearn.ensemble import IsolationForest
from sklearn.neighbors import LocalOutlierFactor, NearestNeighbors

from rulemine.data.dataset import Column
from rulemine.data.view import TableView
from rulemine.kinds.registry import family_named
from rulemine.kinds.tables import families as table
from rulemine.kinds.tables.families.search import nearest
from rulemine.scorers.expand import expand
from rulemine.scorers.scorer import score_all
from rulemine.stats.axes import principal_axes

RNG = np.random.default_rng(0)
MIXING = np.eye(5) + RNG.normal(0, 0.5, (5, 5))
ROWS = RNG.standard_t(8, (400, 5)) @ MIXING * [1, 10, 0.1, 1000, 3] + 7
NEW = RNG.standard_t(8, (200, 5)) @ MIXING * [1, 10, 0.1, 1000, 3] + 7


def standardised(rows):
    """The documented scale of a number, fitted on ROWS."""
    centre = np.quantile(ROWS, 0.5, axis=0, method="lower")
    knee = 4 * np.array([np.quantile(d[d > 0], 0.5, method="lower") for d in np.abs(ROWS - centre).T])
    fitted_on, bent = np.arcsinh((ROWS - centre) / knee), np.arcsinh((rows - centre) / knee)
    about_median = (fitted_on**2).sum(0) / (len(ROWS) - 1)
    return (bent - fitted_on.mean(0)) / np.sqrt(0.9 * fitted_on.var(0) + 0.1 * about_median)


SCALED, SCALED_NEW = standardised(ROWS), standardised(NEW)
RIDGE = 0.03 + 5 / 400


def view(rows, **first):
    names = tuple(f"x{j}" for j in range(rows.shape[1]))
    columns = [Column(name, "numeric", np.empty(0)) for name in names]
    columns[0] = Column(**{"name": "x0", "type": "numeric", "values": np.empty(0), **first})
    return TableView(np.ascontiguousarray(rows.T), names, tuple(columns))


def fitted(data, **block):
    return [scorer.fitted(data, 0) for scorer in expand([], [block], "table", data, 0, family_named)]


def scores(family, rows=NEW, **options):
    """Fitted on all of ROWS."""
    return score_all(fitted(view(ROWS), family=family, trim=0.0, **options), view(rows))[0]


def distances(points, reference, distance):
    if distance == 0:
        return (np.abs(points[:, None] - reference) > 0.5).sum(-1)
    return cdist(points, reference, "minkowski", p=distance)


@pytest.mark.parametrize("distance", range(6))
def test_knn_matches_scipy(distance):
    expected = np.sort(distances(SCALED_NEW, SCALED, distance))[:, :7].mean(1)
    assert scores("knn", distance=distance, neighbors=7) == pytest.approx(expected, rel=1e-4)


def test_knn_leaves_a_row_out_of_its_own_neighbours_as_scikit_learn_does():
    expected = NearestNeighbors(n_neighbors=3).fit(SCALED).kneighbors()[0].mean(1)
    assert scores("knn", ROWS, neighbors=3) == pytest.approx(expected, rel=1e-4)


def test_decorrelated_knn_matches_scipys_mahalanobis_distance():
    inverse = np.linalg.inv(np.cov(SCALED.T, bias=True) + RIDGE * np.eye(5))
    expected = np.sort(cdist(SCALED_NEW, SCALED, "mahalanobis", VI=inverse))[:, :5].mean(1)
    assert scores("knn", neighbors=5, decorrelate=True) == pytest.approx(expected, rel=1e-4)


def test_the_neighbour_search_breaks_ties_as_a_stable_sort_does():
    reference = np.random.default_rng(1).integers(0, 3, (300, 4)).astype(np.float32)
    points = reference[:50] + np.float32(0.25)
    found, positions = nearest(points, reference, 1, 20, 0.5)
    assert np.array_equal(positions, np.argsort(distances(points, reference, 1), kind="stable")[:, :20])
    assert np.array_equal(found, np.sort(distances(points, reference, 1))[:, :20])


def test_lof_matches_scikit_learn():
    expected = -LocalOutlierFactor(12, novelty=True).fit(SCALED).score_samples(SCALED_NEW)
    assert scores("lof", neighbors=12) == pytest.approx(expected, rel=0.02)  # ours keeps densities finite


@pytest.mark.parametrize("distance", range(6))
def test_centroid_matches_scipy(distance):
    expected = distances(SCALED_NEW, np.zeros((1, 5)), distance)[:, 0]
    assert scores("centroid", distance=distance) == pytest.approx(expected, rel=1e-4)


def test_mahalanobis_matches_scikit_learn():
    model = EmpiricalCovariance().fit(SCALED)
    model.precision_ = np.linalg.inv(model.covariance_ + RIDGE * np.eye(5))
    assert scores("mahalanobis") == pytest.approx(np.sqrt(model.mahalanobis(SCALED_NEW)), rel=1e-4)


def test_mahalanobis_on_the_first_axis_matches_scikit_learns_pca():
    expected = np.abs(PCA(1).fit(SCALED).transform(SCALED_NEW)[:, 0])
    assert stats.pearsonr(scores("mahalanobis", components=1), expected).statistic > 0.9999


def test_pca_residual_matches_scikit_learn():
    model = PCA(0.7, svd_solver="full").fit(SCALED)
    expected = np.linalg.norm(SCALED_NEW - model.inverse_transform(model.transform(SCALED_NEW)), axis=1)
    assert scores("pca_residual", explained=0.7) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("side", ["both", "longer"])
def test_tail_matches_a_count_of_the_rows_beyond(side):
    below, above = (NEW[:, None] > ROWS).sum(1) + 1, (NEW[:, None] < ROWS).sum(1) + 1
    extreme = np.minimum(below, above) if side == "both" else np.where(stats.skew(SCALED) > 0, above, below)
    assert scores("tail", side=side) == pytest.approx(np.log(401 / extreme).sum(1), abs=0.02)


def test_histogram_matches_numpy():
    expected = np.zeros(len(ROWS))
    for column in SCALED.T:
        half = np.ptp(column) / 7 / 2
        counts, edges = np.histogram(column, 8, (column.min() - half, column.max() + half))
        expected -= np.log(counts[np.digitize(column, edges) - 1] / len(column))
    assert scores("histogram", ROWS, bins=8) == pytest.approx(expected, rel=1e-4)


def test_isolation_forest_ranks_as_scikit_learns_does():
    expected = -IsolationForest(n_estimators=150, max_samples=128, random_state=0).fit(ROWS).score_samples(NEW)
    assert stats.spearmanr(scores("isolation_forest", tree_rows=128), expected).statistic > 0.9


def test_isolation_forest_tells_apart_rows_beyond_all_that_it_saw():
    rows = np.tile(np.median(ROWS, axis=0), (3, 1))
    rows[:, 0] = ROWS[:, 0].max() + np.array([1, 10, 100])
    assert np.all(np.diff(scores("isolation_forest", rows)) > 0)


OUTLIER_FAMILIES = [family for family in table.FAMILIES if family.name not in ("suspect", "enriched_rules")]
VALUES = {
    "distance": [0, 1, 2, 3, 4, 5],
    "neighbors": [2, 5, 30],
    "trim": [0.0, 0.1, 0.3],
    "decorrelate": [False, True],
    "components": [0, 1, 2],
    "explained": [0.2, 0.9],
    "side": ["both", "longer"],
    "bins": [5, 20],
    "tree_rows": [16, 128],
    "features": ["all", {"columns": ["x0", "x1", "x2"]}],
}


@pytest.mark.parametrize(
    ("family", "option"), [(family.name, o) for family in OUTLIER_FAMILIES for o in [*family.options, "features"]]
)
def test_each_variation_changes_the_ranking(family, option):
    found = score_all(fitted(view(ROWS), family=family, **{option: VALUES[option]}), view(ROWS))
    assert len(np.unique(stats.rankdata(found, axis=1), axis=0)) == len(VALUES[option])


def test_trimming_keeps_a_tight_cluster_from_vouching_for_itself():
    data = view(np.vstack([SCALED, 8 + SCALED[:30] / 100]))
    plain, trimmed = score_all(fitted(data, family="knn", neighbors=5, trim=[0.0, 0.1]), data)
    assert plain[400:].max() < np.median(plain)
    assert trimmed[400:].min() > trimmed[:400].max()


def test_the_side_that_is_not_suspect_counts_as_typical():
    rows = np.tile(np.median(ROWS, axis=0), (3, 1))
    rows[:, 0] += [-50, -1, 50]
    low, usual, high = score_all(fitted(view(ROWS, suspect="high"), family="centroid"), view(rows, suspect="high"))[0]
    assert low == usual < high


def test_a_gap_scores_like_the_value_that_the_row_predicts():
    rows = SCALED[:, :1] + SCALED / 10
    gappy = np.full((2, 5), 2.0)
    gappy[1, 0] = np.nan
    whole, filled = score_all(fitted(view(rows), family="mahalanobis"), view(gappy))[0]
    assert filled == pytest.approx(whole, rel=0.05)


def test_a_rare_category_outscores_a_common_one():
    kind = {"type": "categorical", "levels": ("a", "b", "c")}
    data = view(np.column_stack([np.repeat([0, 2, 1], [250, 140, 10]), SCALED[:, 1]]), **kind)
    common, middling, rare = score_all(fitted(data, family="tail"), view(np.array([[0.0, 0], [2, 0], [1, 0]]), **kind))[
        0
    ]
    assert common < middling < rare


@pytest.mark.parametrize(("repeated", "warned"), [(6.0, True), (0.0, False)])
def test_only_unusual_identical_rows_are_warned_of(repeated, warned):
    [scorer] = fitted(view(np.vstack([SCALED, np.full((25, 5), repeated)])), family="knn")
    assert any("25 unusual rows" in note for note in scorer.family.warnings(scorer.state)) == warned


def test_a_row_that_is_odd_in_several_columns_outranks_one_that_is_huge_in_one():
    rng = np.random.default_rng(1)
    mostly_zero = rng.lognormal(0, 1.5, (2000, 8)) * (rng.random((2000, 8)) < 0.1)
    rows = np.array([np.full(8, 8.0), [60, 0, 0, 0, 0, 0, 0, 0]])
    several, one = score_all(fitted(view(mostly_zero), family="centroid"), view(rows))[0]
    assert several > one


@pytest.mark.parametrize(("side", "sign"), [("high", 1), ("low", -1)])
def test_suspect_matches_a_count_of_the_rows_beyond_and_takes_a_gap_for_the_median(side, sign):
    rows = np.vstack([ROWS, np.full(5, np.nan)])
    found = score_all(fitted(view(ROWS, suspect=side), family="suspect"), view(rows, suspect=side))[0]
    expected = np.log(400 / stats.rankdata(-sign * ROWS[:, 0]))
    assert found == pytest.approx([*expected, np.log(2)], abs=0.01)


def test_a_suspect_category_counts_by_its_rarity_even_where_most_rows_have_it():
    kind = {"type": "categorical", "levels": ("a", "b"), "suspect": ("b",)}
    data = view(np.repeat([[0.0], [1.0]], [100, 300], axis=0), **kind)
    found = score_all(fitted(data, family="suspect"), data)[0]
    assert found[[0, -1]] == pytest.approx([0, np.log(4 / 3)])


@pytest.fixture(scope="module")
def wide():
    """250 columns that share one factor. The first row goes against it in half of them."""
    rng = np.random.default_rng(2)
    rows = rng.normal(size=(300, 1)) + 0.3 * rng.normal(size=(300, 250))
    rows[0] = 0.4 * (-1) ** np.arange(250) + 0.3 * rng.normal(size=250)
    return rows


def test_the_leading_axes_of_wide_points_match_scikit_learns_pca(wide):
    variances, axes = principal_axes(wide)
    model = PCA(1, svd_solver="full").fit(wide)
    assert variances[0] == pytest.approx(model.explained_variance_[0] * 299 / 300)
    assert abs(axes[:, 0] @ model.components_[0]) == pytest.approx(1)


def test_wide_scorers_see_a_broken_correlation_and_fill_gaps_row_by_row(wide):
    pool = [*fitted(view(wide), family="mahalanobis"), *fitted(view(wide), family="pca_residual")]
    gappy = wide.copy()
    gappy[1:40, ::2] = np.nan
    found = score_all(pool, view(gappy))
    assert found[1].argmax() == 0
    assert found[0, 0] > np.median(found[0])
    assert np.array_equal(score_all(pool, view(gappy[5:6])), found[:, 5:6])
