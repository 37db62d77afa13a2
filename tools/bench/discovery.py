"""Fits LightGBM or an EBM for discovery.R: discovery.py METHOD FAMILY TRAIN TEST OUT.

The tables have the outcome `y` and the exposure `e`. Writes the seconds, the size, and then a
prediction for each test row.
"""
import sys
import time

import lightgbm
import numpy as np
import pandas as pd

method, family, train_path, test_path, out_path = sys.argv[1:]
train, test = pd.read_csv(train_path), pd.read_csv(test_path)
for name in train:
    if not pd.api.types.is_numeric_dtype(train[name]):
        train[name] = train[name].astype("category")
        test[name] = test[name].where(test[name].isin(train[name].cat.categories)).astype(train[name].dtype)
y, exposure, weights = (train.pop(name).to_numpy() for name in "yew")
test_exposure = test.pop("e").to_numpy()
test = test[train.columns]
rate = y / exposure
weights = weights * exposure


def boost():
    objective = {"gaussian": "l2", "binomial": "binary", "Gamma": "gamma"}.get(family, family)
    held = np.random.RandomState(1).rand(len(y)) < (0.1 if len(y) > 50000 else 0.2)
    sets = [lightgbm.Dataset(train[rows], rate[rows], weight=weights[rows]) for rows in (~held, held)]
    settings = dict(objective=objective, learning_rate=0.05, num_leaves=31, num_threads=2, verbose=-1)
    stop = lightgbm.early_stopping(50, verbose=False)
    model = lightgbm.train(settings, sets[0], 5000, valid_sets=sets[1:], callbacks=[stop])
    return model.predict, lambda: sum(tree["num_leaves"] for tree in model.dump_model()["tree_info"])


def explainable():
    from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor

    if family == "binomial":
        model = ExplainableBoostingClassifier(outer_bags=1).fit(train, y, weights)
        predict = lambda rows: model.predict_proba(rows)[:, 1]
    else:
        objective = "rmse" if family == "gaussian" else family.lower() + "_deviance"
        model = ExplainableBoostingRegressor(outer_bags=1, objective=objective).fit(train, rate, weights)
        predict = model.predict
    return predict, lambda: sum(scores.size for scores in model.term_scores_)


started = time.perf_counter()
predict, size = {"LightGBM": boost, "EBM": explainable}[method]()
seconds = time.perf_counter() - started
np.savetxt(out_path, np.concatenate([[seconds, size()], predict(test) * test_exposure]))
