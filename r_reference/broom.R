# Writes the tables that tests/test_tidy.py expects. broom is not in the reference environment, so
# run this in any R that has it:  Rscript r_reference/broom.R > r_reference/broom.txt
library(broom)
X <- matrix(c(2, 1, 5, 3, 9, 1, 4, 2, 8, 3, 7, 1, 0, 2, 6), 5)
D <- data.frame(a = X[, 1], b = X[, 2], c = X[, 3])
M <- as.matrix(D)
DN <- transform(D, b = replace(b, 2, NA))
NAMED <- data.frame(D, row.names = letters[22:26])
LABELLED <- cbind(D, s = letters[1:5])
excluded <- prcomp(~ ., DN, na.action = na.exclude)

cat("Made by broom.R with broom ", format(packageVersion("broom")), " on R ", format(getRversion()),
    "\n", sep = "")
for (call in expression(
  tidy(prcomp(D)), tidy(prcomp(NAMED, rank. = 2), "scores"), tidy(prcomp(D), "rotation"),
  tidy(prcomp(X), "v"), tidy(prcomp(D), "pcs"), tidy(excluded),
  tidy(svd(X)), tidy(svd(X), "v"), tidy(svd(X), "d"),
  augment(prcomp(D)), augment(prcomp(NAMED)), augment(prcomp(D), NAMED),
  augment(prcomp(NAMED), LABELLED), augment(prcomp(X), X), augment(prcomp(M, rank. = 1), M),
  augment(prcomp(D), D, NAMED[2:3, ]), augment(excluded, DN)
)) {
  cat("## ", deparse(call), "\n", sep = "")
  write.csv(eval(call), row.names = FALSE, na = "NaN")
}
