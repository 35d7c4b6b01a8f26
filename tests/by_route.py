"""Asking the numerics for one route, and naming the result as R does."""

from rsvd_compat._numerics.svd.decompose import decompose
from rsvd_compat._numerics.svd.routes import Route

FULL_ROUTES = [Route.REPLAY, Route.GESDD, Route.CHOLESKY_QR, Route.BLOCKWISE_QR]


def by_route(route, source, center=False, scale=False, rank=None):
    """The fields of `svd`, or of `prcomp` if it centres or scales; and the route taken."""
    k = rank or min(source.shape)
    s = decompose(source, center, scale, nu=k, nv=k, route=route)
    v = s.right(k)
    if not (center or scale):
        return {"d": s.d, "u": s.left(k), "v": v}, s.route
    fields = {
        "sdev": s.d / (source.shape[0] - 1) ** 0.5,
        "rotation": v,
        "center": center and s.center,
        "scale": scale and s.scale,
        "x": s.scores(v),
    }
    return fields, s.route
