# Answers the cases that signs.py wrote to a folder. Usage: signs.R FOLDER TAG NUDGES
# For each case: the singular values, the short side's vectors, and how many of NUDGES changes to
# the last bit of the input flipped each of them.
arguments <- commandArgs(trailingOnly = TRUE)
folder <- arguments[1]
nudges <- as.integer(arguments[3])
cases <- read.csv(file.path(folder, "cases.csv"))
set.seed(1)

short_side <- function(x, call) {
  wide <- nrow(x) < ncol(x)
  if (call == "svd") {
    s <- svd(x)
    return(list(d = s$d, vectors = if (wide) s$u else s$v))
  }
  fit <- prcomp(x, retx = wide, scale. = call == "scaled")
  list(d = fit$sdev, vectors = if (wide) fit$x else fit$rotation)
}

for (i in seq_len(nrow(cases))) {
  case <- cases[i, ]
  path <- file.path(folder, case$id)
  x <- matrix(readBin(path, case$type, case$n * case$p), case$n)
  answer <- short_side(x, case$call)
  flips <- 0 * answer$d
  for (nudge in seq_len(nudges)) {
    nudged <- x * (1 + 2^-52 * sample(-1:1, length(x), replace = TRUE))
    flips <- flips + (Re(colSums(Conj(answer$vectors) * short_side(nudged, case$call)$vectors)) < 0)
  }
  writeBin(as.complex(c(answer$d, flips, answer$vectors)), paste0(path, ".", arguments[2]))
}
