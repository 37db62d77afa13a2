"""Times one Python peer: peers.py FILE ROWS PEER [ARGUMENT...].

FILE holds a row-major matrix of doubles. Each peer returns the call to time and
a function from its result to numbers. Prints the seconds, then those numbers.
"""

import sys
import time

import numpy as np


def pca(x, scaling):
    from sklearn.decomposition import PCA
    from sklearn.preprocessing import StandardScaler

    def run():
        scaled = StandardScaler().fit_transform(x) if scaling == "scaled" else x
        return PCA().fit_transform(scaled)

    # StandardScaler divides by n, and R by n - 1.
    return run, lambda scores: scores[:, :4].var(axis=0, ddof=int(scaling != "scaled"))


def kmeans(x, k, library):
    if library == "onedal":
        from sklearnex.cluster import KMeans
    else:
        from sklearn.cluster import KMeans

    def within(fit):
        return [((x - fit.cluster_centers_[fit.labels_]) ** 2).sum()]

    return lambda: KMeans(int(k), n_init=10, random_state=1).fit(x), within


def distances(x, metric):
    from scipy.spatial.distance import pdist

    options = {"p": 3} if metric == "minkowski" else {}
    return lambda: pdist(x, metric, **options), lambda d: d[[0, 999, -1]]


def linkage(x, method):
    import fastcluster

    stored = method in ("complete", "average")
    link = fastcluster.linkage if stored else fastcluster.linkage_vector
    return lambda: link(x, method), lambda tree: [tree[:, 2].sum()]


def pam(x, k):
    import kmedoids
    from sklearn.metrics import pairwise_distances

    def run():
        return kmedoids.fasterpam(pairwise_distances(x), int(k), random_state=1)

    return run, lambda fit: [fit.loss / len(x)]


def silhouette(x):
    from sklearn.metrics import silhouette_samples

    rows, labels = np.ascontiguousarray(x[:, 1:]), x[:, 0]
    return lambda: silhouette_samples(rows, labels), lambda widths: [widths.mean(), widths[0]]


def mds(x):
    from scipy.spatial.distance import pdist
    from sklearn.manifold import MDS

    def stress(points):
        on_map, given = pdist(points), pdist(x)
        return [np.sqrt(1 - (on_map @ given) ** 2 / (on_map @ on_map) / (given @ given))]

    return lambda: MDS(n_init=1, init="classical_mds").fit_transform(x), stress


def neighbors(x, k, library, metric="euclidean"):
    """Each row finds itself too, so the last column is its k-th neighbour."""
    k = int(k)
    if library == "scipy":
        from scipy.spatial import cKDTree

        return lambda: cKDTree(x).query(x, k + 1, workers=-1), lambda found: [found[0][:, -1].mean()]
    if library == "faiss":
        import faiss

        def run():
            narrow = x.astype("float32")
            return faiss.knn(narrow, narrow, k + 1)

        return run, lambda found: [np.sqrt(found[0][:, -1].astype(float)).mean()]
    from sklearn.neighbors import NearestNeighbors

    search = NearestNeighbors(n_neighbors=k, metric=metric, n_jobs=-1)
    return lambda: search.fit(x).kneighbors(), lambda found: [found[0][:, -1].mean()]


def discriminant(x, kind):
    from sklearn import discriminant_analysis as module

    rows, classes = np.ascontiguousarray(x[:, 1:]), x[:, 0].astype(int)
    if kind == "qda":
        model = module.QuadraticDiscriminantAnalysis()
    else:
        model = module.LinearDiscriminantAnalysis(solver=kind)
    return lambda: model.fit(rows, classes).predict_proba(rows), lambda prob: prob[:3, 0]


def mean_encoding(x):
    from sklearn.preprocessing import TargetEncoder

    levels, y = x[:, 1:].astype(int), x[:, 0].copy()
    encoder = TargetEncoder(smooth=20, target_type="continuous")
    return lambda: encoder.fit_transform(levels, y), lambda _: encoder.transform(levels[:1])[0]


def levenshtein(x):
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import cpdist

    a, b = ([bytes(row[row > 0]).decode() for row in half] for half in np.hsplit(x.astype("uint8"), 2))
    return lambda: cpdist(a, b, scorer=Levenshtein.distance, workers=-1), lambda d: [d.sum()]


def poisson_glm(x):
    """The columns are the claims, the exposure, and the codes of factors."""
    import pandas as pd
    from glum import GeneralizedLinearRegressor

    y, offset = x[:, 0], np.log(x[:, 1])
    factors = pd.DataFrame({f"f{j}": pd.Categorical(x[:, j]) for j in range(2, x.shape[1])})

    def run():
        model = GeneralizedLinearRegressor(family="poisson", alpha=0, drop_first=True)
        return model.fit(factors, y, offset=offset)

    def deviance(fit):
        return [fit.family_instance.deviance(y, fit.predict(factors, offset=offset))]

    return run, deviance


def main(path, rows, peer, *arguments):
    run, answer = globals()[peer](np.fromfile(path).reshape(int(rows), -1), *arguments)
    times = []
    while len(times) < 2 or (len(times) < 5 and sum(times) < 5):
        result = None
        started = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - started)
    print(min(times), *(repr(float(value)) for value in answer(result)))


if __name__ == "__main__":
    main(*sys.argv[1:])
