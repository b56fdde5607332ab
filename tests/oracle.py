"""Plain refits in extended precision, which share no code with the library.

Each solver takes centred Z and Y and returns coefficients (component, variable, response).
"""

import numpy as np

LONG = np.longdouble


def _norm(values, axis=None):
    return np.sqrt((values**2).sum(axis=axis))


def _leading(cross):
    mixture = np.linalg.eigh((cross.T @ cross / (cross**2).sum()).astype(float))[1][:, -1]
    direction = cross @ mixture
    return direction / _norm(direction)


def _without(vector, basis):
    for _ in range(2):
        for unit in basis:
            vector = vector - np.multiply.outer(unit, unit @ vector)
    return vector


def pls(Z, Y, components):
    terms, earlier = [], []
    for _ in range(components):
        r = w = _leading(Z.T @ Y)
        t = Z @ w
        p, c = t @ Z / (t @ t), t @ Y / (t @ t)
        for loading, rotation in earlier:
            r = r - rotation * (loading @ w)
        Z, Y = Z - np.outer(t, p), Y - np.outer(t, c)
        earlier.append((p, r))
        terms.append(np.outer(r, c))
    return np.cumsum(terms, axis=0)


def pls1(Z, Y, components):
    return np.concatenate([pls(Z, y[:, None], components) for y in Y.T], axis=2)


def simpls(Z, Y, components):
    cross, loadings, rotations = Z.T @ Y, [], []
    for _ in range(components):
        rotations.append(_without(_leading(cross), loadings))
        loading = _without(Z.T @ (Z @ rotations[-1]), loadings)
        loadings.append(loading / _norm(loading))
        cross = _without(cross, loadings)
    return _regress_in_turn(Z, Y, rotations)


def _regress_in_turn(Z, Y, directions):
    scores, rotations, terms = [], [], []
    for r in directions:
        t = Z @ r
        for earlier, rotation in zip(scores * 2, rotations * 2, strict=True):
            overlap = earlier @ t
            t, r = t - overlap * earlier, r - overlap * rotation
        scores.append(t / _norm(t))
        rotations.append(r / _norm(t))
        terms.append(np.outer(rotations[-1], scores[-1] @ Y))
    return np.cumsum(terms, axis=0)


def pls_canonical(Z, Y, components):
    P, right, found = [], [], []
    for _ in range(components):
        cross = Z.T @ Y
        w = _leading(cross)
        t, u = Z @ w, Y @ (w @ cross)
        t, u = t / _norm(t), u / _norm(u)
        p, q = t @ Z, u @ Y
        Z, Y = Z - np.outer(t, p), Y - np.outer(u, q)
        P.append(p)
        right.append((u @ t) * q)
        found.append(_shortest(np.array(P), np.array(right)))
    return np.array(found)


def _shortest(rows, right):
    """The minimum-norm solution of rows @ B = right, for independent rows."""
    basis, coordinates = np.zeros_like(rows), np.zeros_like(right)
    for i, (row, value) in enumerate(zip(rows, right, strict=True)):
        for _ in range(2):
            overlap = basis[:i] @ row
            row, value = row - overlap @ basis[:i], value - overlap @ coordinates[:i]
        basis[i], coordinates[i] = row / _norm(row), value / _norm(row)
    return basis.T @ coordinates


def mlr(Z, Y, components):
    lengths = _norm(Z, axis=0)
    rest, basis = Z / np.where(lengths > 0, lengths, 1), []
    while (left := _norm(rest, axis=0)).max() > 1e-11:
        unit = _without(rest[:, left.argmax()], basis)
        basis.append(unit / _norm(unit))
        rest = rest - np.outer(basis[-1], basis[-1] @ rest)
    basis = np.array(basis)
    return _shortest(basis @ Z, basis @ Y)[None]


def pcr(Z, Y, components):
    """LAPACK's directions, polished by Newton steps towards a diagonal T'T."""
    wide = len(Z) < Z.shape[1]
    A = Z.T if wide else Z
    V = np.linalg.svd(A.astype(float), full_matrices=False)[2].T.astype(LONG)
    identity = np.eye(len(V))
    for _ in range(2):
        V = V @ (1.5 * identity - V.T @ V / 2)
        gram = (T := A @ V).T @ T
        gaps = np.diag(gram) - np.diag(gram)[:, None]
        turn = np.divide(gram, gaps, out=0 * gram, where=np.abs(gram) < 1e-3 * np.abs(gaps))
        V = V @ (identity + turn)
    return _regress_in_turn(Z, Y, (Z.T @ V if wide else V).T[:components])


SOLVERS = {
    "mlr": mlr,
    "pcr": pcr,
    "pls": pls,
    "pls1": pls1,
    "nipals": pls,
    "opls": pls1,
    "simpls": simpls,
    "pls_canonical": pls_canonical,
}


def refit(method, X, Y, train, new, components, autoscale=False, scale_y=False):
    """Predictions (component, row, response) for the rows `new`, from the rows `train`."""
    X, Y = X.astype(LONG), Y.astype(LONG)
    X = X - X[train][0]
    Z, y_mean = X - X[train].mean(axis=0), Y[train].mean(axis=0)
    if autoscale:
        sd = Z[train].std(axis=0, ddof=1)
        Z = Z / np.where(sd > 0, sd, np.inf)
    y_sd = Y[train].std(axis=0) if scale_y else 1
    coefficients = SOLVERS[method](Z[train], (Y[train] - y_mean) / y_sd, components)
    return (Z[new] @ coefficients * y_sd + y_mean).astype(float)
