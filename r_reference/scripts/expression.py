import numpy as np

from rsvd_compat import matrix, prcomp, rnorm, runif, sample, set_seed, summary

# Simulated log expression: 500 genes in rows, 12 samples in columns
set_seed(11)
genes = [f"gene{i}" for i in range(1, 501)]
samples = [f"{group}{i}" for group in ("control", "treated") for i in range(1, 7)]
level = runif(500, 4, 12)
expression = matrix(rnorm(6000, level, 0.5), 500, dimnames=(genes, samples))
responders = sample(genes, 40)
expression[responders, 6:] += rnorm(40, sd=2)[:, None]

# prcomp wants the samples in rows
pca = prcomp(expression.T, scale_=True, rank_=3)
print(summary(pca))
print(pca.x)

# The genes that weigh most in the first component
loading = pca.rotation[:, "PC1"]
top = loading[np.argsort(-abs(loading))[:10]].names
print(loading[top])
print(pca.rotation[top, ["PC1", "PC2"]])
print(np.isin(top, responders).sum(), "of the top 10 are responders")
