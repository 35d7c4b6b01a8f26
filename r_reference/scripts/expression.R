# Simulated log expression: 500 genes in rows, 12 samples in columns
set.seed(11)
genes <- paste0("gene", 1:500)
samples <- paste0(rep(c("control", "treated"), each = 6), 1:6)
level <- runif(500, 4, 12)
expression <- matrix(rnorm(6000, level, 0.5), 500, dimnames = list(genes, samples))
responders <- sample(genes, 40)
expression[responders, 7:12] <- expression[responders, 7:12] + rnorm(40, sd = 2)

# prcomp wants the samples in rows
pca <- prcomp(t(expression), scale. = TRUE, rank. = 3)
print(summary(pca))
print(pca$x)

# The genes that weigh most in the first component
loading <- pca$rotation[, "PC1"]
top <- names(loading[order(-abs(loading))[1:10]])
print(loading[top])
print(pca$rotation[top, c("PC1", "PC2")])
cat(sum(top %in% responders), "of the top 10 are responders\n")
