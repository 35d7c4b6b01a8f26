import rsvd_compat as r

# The covariance matrix and its eigenvectors
sepals = r.datasets.load("iris")[["Sepal.Length", "Sepal.Width"]]
covariance = r.cov(sepals)
print(covariance)
e = r.eigen(covariance)
print(e)
print("shares:", *(100 * e.values / e.values.sum()).round(2))

# Project on the first eigenvector, by hand
centred = r.scale(sepals, scale=False)
first = e.vectors[:, :1]
residual = centred - centred @ first @ first.T
print("error:", (residual**2).sum(axis=1).mean().round(4))

# The same by prcomp and by princomp
pca = r.prcomp(sepals)
print(pca)
print(r.summary(r.princomp(sepals)))
print(r.variance_explained(pca).round(4))
projected = r.reconstruct(pca, 1)
print(projected[:5])
print("error:", round(r.reconstruction_error(pca, 1), 4))

# Each flower joined to its projection
r.projection_plot(pca)
