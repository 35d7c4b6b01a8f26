# The variables are in different units, so scale them
print(round(cor(USArrests), 2))
pca <- prcomp(USArrests, scale = TRUE)
print(pca$center)
print(pca$scale)
print(summary(pca))

# Flip the signs, so that more crime is to the right
pca$rotation <- -pca$rotation
pca$x <- -pca$x
print(pca)
print(pca$x[order(-pca$x[, "PC1"])[1:5], ])
print(predict(pca, USArrests[c("Ohio", "Utah"), ]))

# Plots
plot(pca, type = "lines")
biplot(pca, scale = 0)
