# The covariance matrix and its eigenvectors
sepals <- iris[c("Sepal.Length", "Sepal.Width")]
covariance <- cov(sepals)
print(covariance)
e <- eigen(covariance)
print(e)
cat("shares:", round(100 * e$values / sum(e$values), 2), "\n")

# Project on the first eigenvector, by hand
centred <- scale(sepals, scale = FALSE)
first <- e$vectors[, 1, drop = FALSE]
residual <- centred - centred %*% first %*% t(first)
cat("error:", round(mean(rowSums(residual^2)), 4), "\n")

# The same by prcomp and by princomp
pca <- prcomp(sepals)
print(pca)
print(summary(princomp(sepals)))
print(setNames(round(pca$sdev^2 / sum(pca$sdev^2), 4), colnames(pca$x)))
projected <- sweep(pca$x[, 1] %o% pca$rotation[, 1], 2, pca$center, "+")
print(projected[1:5, ])
cat("error:", round(mean(rowSums((sepals - projected)^2)), 4), "\n")

# Each flower joined to its projection
plot(sepals, asp = 1); segments(sepals[, 1], sepals[, 2], projected[, 1], projected[, 2])
