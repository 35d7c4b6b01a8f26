# Times one method for truncated.py. Usage: truncated.R FOLDER METHOD WORK N P K SECONDS
# FOLDER holds the matrix's values `x`, and `i` and `p` too if it is sparse.
arguments <- commandArgs(trailingOnly = TRUE)
path <- function(name) file.path(arguments[1], name)
read <- function(name, type, size) readBin(path(name), type, file.size(path(name)) / size)
method <- arguments[2]
work <- arguments[3]
shape <- as.integer(arguments[4:5])
k <- as.integer(arguments[6])

x <- read("x", "double", 8)
if (file.exists(path("i"))) {
  library(Matrix)
  x <- new("dgCMatrix", x = x, i = read("i", "integer", 4), p = read("p", "integer", 4), Dim = shape)
} else {
  dim(x) <- shape
}
if (method != "svd") invisible(loadNamespace(method))

run <- function() {
  center <- if (work != "svd") colMeans(x)
  scale <- if (work == "scaled") sqrt((colSums(x^2) - nrow(x) * center^2) / (nrow(x) - 1))
  switch(method,
    svd = svd(x, k, k),
    irlba = irlba::irlba(x, k, center = center, scale = scale),
    RSpectra = RSpectra::svds(x, k, opts = Filter(length, list(center = center, scale = scale)))
  )$v
}

set.seed(1)
times <- c()
while (!length(times) || sum(times) < as.numeric(arguments[7])) {
  times <- c(times, system.time(v <- run())[["elapsed"]])
}
writeBin(c(min(times), v), path("answer"))
