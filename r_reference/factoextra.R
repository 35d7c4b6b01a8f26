# Stores the tables of factoextra and the ellipses of ggplot2 that the tests expect. Those packages
# are not in the reference environment, so run this in any R that has them:
#   Rscript r_reference/factoextra.R r_reference/factoextra.rds
library(factoextra)
library(ggplot2)
x <- head(USArrests, 8)
holes <- transform(x, Rape = replace(Rape, 2, NA))

fits <- expression(
  prcomp(x), prcomp(x, scale. = TRUE), prcomp(unname(as.matrix(x)), center = FALSE),
  prcomp(~ ., holes, na.action = na.exclude), princomp(x), princomp(x, cor = TRUE),
  prcomp(x, scale. = TRUE, rank. = 2)
)
tables <- lapply(setNames(as.list(fits), sapply(fits, deparse)), function(call) {
  fit <- eval(call)
  list(eig = get_eig(fit), var = unclass(suppressWarnings(get_pca_var(fit))),
       ind = unclass(get_pca_ind(fit)))
})

outlines <- function(data, groups, type) {
  scores <- data.frame(prcomp(data, scale. = TRUE)$x, groups = factor(groups))
  drawn <- layer_data(ggplot(scores, aes(PC1, PC2, colour = groups)) + stat_ellipse(type = type))
  cbind(drawn$x, drawn$y)
}
ellipses <- sapply(c("t", "norm"), simplify = FALSE, function(type) list(
  iris = outlines(iris[1:4], iris$Species, type), mtcars = outlines(mtcars, mtcars$gear, type)
))

versions <- sapply(c("base", "factoextra", "ggplot2"), function(p) format(packageVersion(p)))
saveRDS(list(versions = as.list(versions), tables = tables, ellipses = ellipses), commandArgs(TRUE))
