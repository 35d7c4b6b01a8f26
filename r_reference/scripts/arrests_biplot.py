import numpy as np

from rsvd_compat import biplot, cor, datasets, plot, prcomp, predict, summary

USArrests = datasets.load("USArrests")

# The variables are in different units, so scale them
print(cor(USArrests).round(2))
pca = prcomp(USArrests, scale=True)
print(pca.center)
print(pca.scale)
print(summary(pca))

# Flip the signs, so that more crime is to the right
pca.rotation = -pca.rotation
pca.x = -pca.x
print(pca)
print(pca.x[np.argsort(-pca.x[:, "PC1"])[:5]])
print(predict(pca, USArrests.loc[["Ohio", "Utah"]]))

# Plots
plot(pca, type="lines")
biplot(pca, scale=0)
